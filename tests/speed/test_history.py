"""A long run keeps nothing of the commands that the program has waited for."""

import gc

import pytest

from adapter import QueueFlag
from l0lab import Setup, run_scenario
from l0sim import Op

QUEUES = {
    "in-order": 0,
    "out-of-order": QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE,
    "batched": QueueFlag.SUBMISSION_BATCHED,
}


def live_ops():
    gc.collect()
    return sum(type(each) is Op for each in gc.get_objects())


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("kind", QUEUES)
def test_a_chain_of_commands_does_not_keep_its_past(adapter, kind):
    counts = []

    def chain(sim):
        ur, memory = sim.ur, sim.usm("device", 64)
        queues = [sim.queue(QUEUES[kind]) for _ in range(2)]
        last = ur.enqueue_usm_fill(queues[1], memory, b"*", 64, event=True)
        for turn in range(1, 1201):
            event = ur.enqueue_usm_fill(queues[turn % 2], memory, b"*", 64, wait=[last], event=True)
            ur.event_release(last)
            last = event
            if turn % 10 == 0:
                for queue in queues:
                    ur.queue_finish(queue)
            if turn in (400, 1200):
                counts.append(live_ops())
        ur.event_release(last)

    assert run_scenario(chain, Setup(adapter=adapter)).findings == []
    assert counts[1] - counts[0] < 100
