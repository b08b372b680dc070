"""A command buffer's execution can miss the signal that starts it."""

from l0lab.catalogue.bugs.command_buffer_ends_on_old_signal import run_a_recorded_fill
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.recordings import ON_DRIVER_QUEUES
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim


def run_once(sim: Sim) -> None:
    run_a_recorded_fill(sim, 1)


def record_only(sim: Sim) -> None:
    run_a_recorded_fill(sim, 0)


_LATE = ON_DRIVER_QUEUES | Setup(schedule="lazy")

ENTRY = Entry(
    name="command-buffer-start-reset-early",
    title="A command buffer misses the signal that starts it, and hangs",
    adapter="v1",
    upstream="oneapi-src/unified-runtime b1b0c60c4",
    story="""
        A command buffer's lists wait for an event that starts each execution. The UR queue resets
        that event for the next time, and only then waits for the end. If the reset runs before the
        lists have looked at the event, they wait for ever. The fix waits for the end first.
        On PVC, 2025.1 avoids this by default, as it runs command buffers in another way.
        """,
    cases=(
        Case("it is run", run_once, _LATE, draws="ZE-EVENT-NEVER-SIGNALLED"),
        Case("it is only recorded", record_only, _LATE, twin=True),
    ),
    figures=("zeCommandListAppendEventReset",),
    timing_dependent=True,
)
