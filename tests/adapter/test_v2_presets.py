"""The ways of Intel's v2 that are no entry of the catalogue. Each was seen on its binaries."""

import pytest
from ur_rig import BATCHED, SIZE

from l0lab import Setup, run_scenario
from l0lab.catalogue.idioms import fill, repeat_fill

RUN_BATCH = "zeCommandListImmediateAppendCommandListsExp"


def rules_and_batches(scenario):
    run = run_scenario(scenario, Setup(adapter="v2@2026.2.1"))
    return {error.rule for error in run.errors}, run.ze_calls[RUN_BATCH]


def event_of_a_freed_queue(sim):
    queue = sim.queue(BATCHED)
    filled = fill(sim, queue)
    sim.ur.queue_release(queue)
    return filled


def test_a_freed_queue_that_nothing_has_replaced_crashes_a_wait():
    outcome = rules_and_batches(lambda sim: sim.ur.event_wait([event_of_a_freed_queue(sim)]))
    assert outcome == ({"UR-HEAP-USE-AFTER-FREE", "UR-CRASH"}, 1)


@pytest.mark.parametrize("finishes", [0, 1])
def test_the_wait_submits_the_next_queues_batch_if_that_has_the_same_number(finishes):
    def scenario(sim):
        filled, successor = event_of_a_freed_queue(sim), sim.queue(BATCHED)
        repeat_fill(sim, successor, finishes)
        sim.ur.enqueue_usm_fill(successor, sim.usm("device", SIZE), b"\x07", SIZE)
        before = sim.ze.calls[RUN_BATCH]
        sim.ur.event_wait([filled])
        sim.expect(sim.ze.calls[RUN_BATCH] - before, 1 - finishes)
        sim.ur.event_release(filled)

    assert rules_and_batches(scenario) == ({"UR-HEAP-USE-AFTER-FREE"}, 2 + finishes)


@pytest.mark.parametrize(("release", "pools"), [("2025.2.2", 1), ("2025.3.0", 0)])
def test_counter_based_events_lie_in_pools_until_2025_3(release, pools):
    run = run_scenario(lambda sim: repeat_fill(sim, sim.queue(), 1), Setup(adapter=f"v2@{release}"))
    assert (run.ze_calls.get("zeEventPoolCreate", 0), run.findings) == (pools, [])
