"""v1 gives a barrier the event of its queue's last command, also while that call has yet to end."""

import pytest

from l0lab import Setup, run_scenario

SCHEDULES = [f"random:{seed}" for seed in range(150)]


def fill_beside_a_barrier(waits):
    def scenario(sim):
        ur, queue, other, memory = sim.ur, sim.queue(), sim.queue(), sim.usm("host", 64)
        ur.enqueue_usm_fill(queue, sim.usm("host", 64), b"a", 64)

        def bar():
            for _ in range(3):
                event = ur.enqueue_events_wait_with_barrier(queue, event=True)
                held.append(event)

        held = []
        thread = sim.host.spawn(bar)
        filled = ur.enqueue_usm_fill(queue, memory, b"b", 64, event=True)
        sim.host.sleep(1_000_000)
        ur.enqueue_usm_fill(other, memory, b"c", 64, wait=[filled] * waits)
        sim.host.join(thread)
        for event in filled, *held:
            ur.event_release(event)

    return scenario


@pytest.mark.parametrize(("waits", "rules"), [(True, set()), (False, {"ZE-MEM-RACE"})])
def test_the_event_still_stands_for_the_fill(waits, rules):
    for schedule in SCHEDULES:
        run = run_scenario(fill_beside_a_barrier(waits), Setup(adapter="v1", schedule=schedule))
        assert {error.rule for error in run.errors} == rules, schedule
