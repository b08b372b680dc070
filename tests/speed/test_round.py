"""The way of a command is short. This counts Python calls, and takes no time."""

import cProfile

from l0lab import Setup, run_scenario

ROUNDS = 100


def test_a_round_makes_at_most_110_python_calls():
    profile = cProfile.Profile(builtins=False)

    def scenario(sim):
        ur, queue, memory = sim.ur, sim.queue(), sim.usm("shared", 64)
        for number in range(-10, ROUNDS):
            if number == 0:
                profile.enable()
            event = ur.enqueue_usm_fill(queue, memory, b"*", 64, event=True)
            ur.event_wait([event])
            ur.event_release(event)
        profile.disable()

    assert run_scenario(scenario, Setup(adapter="v1")).findings == []
    assert 50 < sum(entry.callcount for entry in profile.getstats()) / ROUNDS <= 110
