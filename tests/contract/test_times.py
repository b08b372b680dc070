"""A refusal to give an event's times is the adapter's fault only if the queue profiles."""

import pytest
from ur_rig import BATCHED, PROFILING, SIZE, clean, refused

from adapter import ProfilingInfo


@pytest.mark.parametrize(
    ("flags", "waits", "finds"),
    [(PROFILING, True, ["UR-QUERY-WRONG"]), (PROFILING, False, []), (0, True, [])],
    ids=["it has run", "it may be pending", "the queue does not profile"],
)
def test_a_refusal_that_the_program_catches_is_judged(flags, waits, finds):
    with clean("v2", defects=["batched-queue-has-no-times"], finds=finds) as sim:
        event = sim.fill(sim.queue(BATCHED | flags), sim.usm("device", SIZE), event=True)
        if waits:
            sim.ur.event_wait([event])
        with refused("PROFILING_INFO_NOT_AVAILABLE"):
            sim.ur.event_get_profiling_info(event, ProfilingInfo.COMMAND_END)
        sim.release(event)
