"""An event is reused while the device has yet to write its timestamp."""

from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import release
from l0lab.catalogue.risk import Harm, Reach, Risk
from l0lab.running.sim import Sim


def two_timestamps(sim: Sim, wait_for_the_first: bool) -> None:
    ur, queue = sim.ur, sim.queue()
    first = ur.enqueue_timestamp_recording_exp(queue, blocking=wait_for_the_first)
    release(sim, first)
    second = ur.enqueue_timestamp_recording_exp(queue)
    ur.event_wait([second])
    release(sim, second)


def released_while_pending(sim: Sim) -> None:
    two_timestamps(sim, wait_for_the_first=False)


def released_once_written(sim: Sim) -> None:
    two_timestamps(sim, wait_for_the_first=True)


ENTRY = Entry(
    name="timestamp-event-reused-in-flight",
    title="An event is reused while the device has yet to write its timestamp",
    adapter="v2",
    upstream="pytorch/pytorch #194608; intel/llvm #23186 fixes it after 2026.2.1",
    risk=Risk(
        Reach.DEFAULT, Harm.ANSWER, "a profiling tag whose event is dropped before it has run"
    ),
    story="""
        A timestamp recording has the device write into the event object itself, and only the
        program holds that event. A release puts it back in the pool at once, and the next command
        takes it while the write is pending. Upstream found that on some devices the write undoes
        the host's changes to the bytes around it, so the new command's times are not available.
        """,
    cases=(
        Case(
            "the first is released while pending",
            released_while_pending,
            draws="ZE-EVENT-WRITE-PENDING",
        ),
        Case("it is released once written", released_once_written, twin=True),
    ),
)
