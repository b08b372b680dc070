"""Blocks that Intel's adapters serve from their slabs."""

import pytest
from ur_rig import SIZE

from l0lab import Setup, run_scenario

pytestmark = pytest.mark.parametrize("adapter", ["intel:2026.2.1:v1", "intel:2026.2.1:v2"])


def told(scenario, adapter):
    run = run_scenario(scenario, Setup(adapter=adapter, env={"UR_L0_USM_ALLOCATOR": "1"}))
    return [(finding.rule, finding.blame) for finding in run.findings]


@pytest.mark.parametrize("waits", [False, True])
def test_a_free_does_not_wait_as_ur_promises(adapter, waits):
    def scenario(sim):
        queue, block = sim.queue(), sim.usm("device", SIZE)
        sim.ur.enqueue_usm_fill(queue, block, b"*", SIZE)
        if waits:
            sim.ur.queue_finish(queue)
        sim.ur.usm_free(sim.context, block)

    assert told(scenario, adapter) == [("USM-FREE-IN-USE", "adapter")] * (not waits)


@pytest.mark.parametrize("size", [SIZE, SIZE + 1])
def test_a_fill_reaches_into_the_neighbour(adapter, size):
    def scenario(sim):
        queue, block, _ = sim.queue(), sim.usm("host", SIZE), sim.usm("host", SIZE)
        sim.ur.enqueue_usm_fill(queue, block, b"*", size)
        sim.ur.queue_finish(queue)

    assert told(scenario, adapter) == [("USM-OUT-OF-BOUNDS", "program")] * (size > SIZE)
