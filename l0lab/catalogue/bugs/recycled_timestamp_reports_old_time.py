"""A timestamp recording reports the time of the one that had its event before."""

from adapter import ProfilingInfo
from l0lab.catalogue.entry import Case, Entry
from l0lab.catalogue.idioms import NO_CACHING, fill, release
from l0lab.running.sim import Sim


def record_twice(sim: Sim) -> None:
    ur, queue = sim.ur, sim.queue()
    for which in ("first", "second"):
        filled = fill(sim, queue)
        stamped = ur.enqueue_timestamp_recording_exp(queue)
        ur.event_wait([stamped])
        time_ns = ur.event_get_profiling_info(stamped, ProfilingInfo.COMMAND_END)
        sim.note(f"the {which} recording is said to be from {time_ns:,} ns")
        release(sim, filled, stamped)


ENTRY = Entry(
    name="recycled-timestamp-reports-old-time",
    title="A timestamp recording reports the time of an earlier one",
    adapter="v1",
    upstream="oneapi-src/unified-runtime #2410, fixed by b7b6b5576",
    story="""
        The first query of a recording, or a wait for its whole queue, stores the time in the
        event, and later queries answer from there. The cache handed the event out again with that
        time still in it. The fix clears it for each new recording.
        """,
    cases=(
        Case("two recordings, one after the other", record_twice, draws="UR-QUERY-WRONG"),
        Case("event caching is off", record_twice, NO_CACHING, twin=True),
    ),
    figures=("zeEventCreate",),
)
