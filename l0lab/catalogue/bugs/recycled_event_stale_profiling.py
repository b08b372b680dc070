"""A recycled event reports its previous command's times."""

from adapter import ProfilingInfo, QueueFlag, UrError
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import NO_IN_ORDER_LISTS, fill, repeat_fill
from l0lab.running.sim import Sim


def profile_two_fills(sim: Sim, wait_first: bool) -> None:
    ur, queue = sim.ur, sim.queue(QueueFlag.PROFILING_ENABLE)
    repeat_fill(sim, queue, 1)
    second = fill(sim, queue)
    if wait_first:
        ur.event_wait([second])
    try:
        start_ns = ur.event_get_profiling_info(second, ProfilingInfo.COMMAND_START)
        sim.note(f"the second fill is said to start at {start_ns:,} ns")
    except UrError:
        sim.note("the second fill has no times yet")
    ur.event_release(second)


def ask_at_once(sim: Sim) -> None:
    profile_two_fills(sim, wait_first=False)


def ask_after_a_wait(sim: Sim) -> None:
    profile_two_fills(sim, wait_first=True)


ENTRY = Entry(
    name="recycled-event-stale-profiling",
    title="A recycled event reports its previous command's times",
    adapter="v1",
    upstream="intel/llvm #21086, fixed by 8840488c1",
    story="""
        Profiling events were reused after a reset on the host, which leaves the old timestamps in
        the driver event. A query that comes before the new command has ended gets the old command's
        times. The fix always takes a new event for profiling.

        That the driver answers for a reset, unfinished event is assumed, from the description of
        the fix.
        """,
    cases=(
        Case(
            "the query follows the enqueue", ask_at_once, NO_IN_ORDER_LISTS, draws="UR-QUERY-WRONG"
        ),
        Case("the query follows a wait", ask_after_a_wait, NO_IN_ORDER_LISTS, twin=True),
    ),
    figures=("zeEventCreate",),
    timing_dependent=True,
)
