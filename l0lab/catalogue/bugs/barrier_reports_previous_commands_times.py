"""A barrier reports the times of the command before it."""

from adapter import ProfilingInfo, QueueFlag
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import fill, release
from l0lab.running.sim import Sim


def time_a_barrier(sim: Sim, flags: int) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.PROFILING_ENABLE | flags)
    filled = fill(sim, queue)
    barrier = ur.enqueue_events_wait_with_barrier(queue, event=True)
    ur.event_wait([barrier])
    end_ns = ur.event_get_profiling_info(filled, ProfilingInfo.COMMAND_END)
    start_ns = ur.event_get_profiling_info(barrier, ProfilingInfo.COMMAND_START)
    sim.note(f"the fill ends at {end_ns:,} ns, and the barrier starts at {start_ns:,} ns")
    release(sim, filled, barrier)


def in_order(sim: Sim) -> None:
    time_a_barrier(sim, 0)


def out_of_order(sim: Sim) -> None:
    time_a_barrier(sim, QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)


ENTRY = Entry(
    name="barrier-reports-previous-commands-times",
    title="A barrier reports the times of the command before it",
    adapter="v1",
    upstream="unified-runtime #1966, fixed by 103f5fb4b; it was in 2024.2",
    story="""
        As a short cut, a barrier on an in-order queue returns the previous command's event. With
        profiling on, it then shows that command's start and end. The fix gives it an event of its
        own there.
        """,
    cases=(
        Case("an in-order queue", in_order, draws="UR-QUERY-WRONG"),
        Case("an out-of-order queue", out_of_order, twin=True),
    ),
    figures=("zeCommandListAppendBarrier",),
)
