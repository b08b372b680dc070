"""A recycled event reports its previous command's times."""

from adapter import ProfilingInfo, QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import IN_ORDER_LISTS, NO_IN_ORDER_LISTS, repeat_fill
from l0lab.running.sim import Sim


def profile_a_wait_after_a_fill(sim: Sim) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.PROFILING_ENABLE)
    repeat_fill(sim, queue, 1)
    idle = ur.enqueue_events_wait(queue, event=True)
    ur.event_wait([idle])
    start_ns = ur.event_get_profiling_info(idle, ProfilingInfo.COMMAND_START)
    sim.note(f"the events-wait is said to start at {start_ns:,} ns")
    ur.event_release(idle)


ENTRY = Entry(
    name="recycled-event-stale-profiling",
    title="A recycled event reports its previous command's times",
    adapter="v1",
    upstream="intel/llvm #21086, fixed by 8840488c1",
    story="""
        Profiling events were reused like any other. A counter-based one is never reset, and keeps
        its timestamps until a command is to signal it. An events-wait with no wait list is done on
        the host and signals nothing, so its event gives the times of the command that had it
        before. The fix always takes a new event for profiling.

        The fix blames zeEventHostReset and names no trigger. By the driver's source, that call
        clears the stamps, so this trigger comes from reading both sides.
        """,
    cases=(
        Case(
            "counter-based events",
            profile_a_wait_after_a_fill,
            IN_ORDER_LISTS,
            draws="UR-QUERY-WRONG",
        ),
        Case("events that are reset", profile_a_wait_after_a_fill, NO_IN_ORDER_LISTS, twin=True),
    ),
    figures=("zeEventCreate",),
)
