"""Where v1's older presets differ from today's adapter, as their binaries do."""

import pytest

from adapter import QueueFlag
from l0lab import Setup, run_scenario
from l0lab.catalogue import find_entry
from l0lab.catalogue.idioms import IN_ORDER_LISTS, NO_CACHING, copy, fill, release, repeat_fill
from l0lab.compare.calls import trace

OUT_OF_ORDER = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE


def calls(scenario, version, function, setup=None):
    setup = (setup or Setup()) | Setup(adapter=f"v1@{version}", schedule="lazy")
    made = trace(lambda each: run_scenario(scenario, each), setup).calls
    return [call.text for call in made if call.text.startswith(f"{function}(")]


def rules(scenario, version, setup=None):
    run = run_scenario(scenario, (setup or Setup()) | Setup(adapter=f"v1@{version}"))
    return {error.rule for error in run.errors}


@pytest.mark.parametrize(
    ("version", "device", "uses_one"),
    [
        ("2025.1.1", "bmg", False),
        ("2025.1.1", "pvc", True),
        ("2025.2.0", "bmg", True),
    ],
)
def test_2025_1_copies_on_a_copy_engine_only_beside_link_engines(version, device, uses_one):
    def scenario(sim):
        release(sim, copy(sim, sim.queue(), sim.usm("device", 4096))[1])

    made = calls(scenario, version, "zeCommandListCreateImmediate", Setup(device=device))
    assert ("ordinal=" in made[-1]) is uses_one


@pytest.mark.parametrize(("version", "waits"), [("2025.1.1", 2), ("2025.2.0", 1)])
def test_barriers_with_wait_lists_pile_up_until_2025_2(version, waits):
    def scenario(sim):
        ur, queue = sim.ur, sim.queue(OUT_OF_ORDER)
        first = fill(sim, queue)
        for _ in range(2):
            release(sim, ur.enqueue_events_wait_with_barrier(queue, [first], event=True))
        release(sim, first, fill(sim, queue))

    last = calls(scenario, version, "zeCommandListAppendBarrier")[-1]
    assert last.partition("wait=")[2].count("ze_event") == waits


@pytest.mark.parametrize(
    ("version", "interrupts", "devices"),
    [("2025.0.5", False, 1), ("2026.1.2", True, 2), ("2026.2.0", True, 1)],
)
def test_a_low_power_barrier_differs_by_release(version, interrupts, devices):
    def scenario(sim):
        queue = sim.queue(QueueFlag.LOW_POWER_EVENTS_SUPPORT_EXP)
        release(sim, sim.ur.enqueue_events_wait_with_barrier(queue, event=True))

    (pool,) = calls(scenario, version, "zeEventPoolCreate", IN_ORDER_LISTS | Setup(device="pvc:2"))
    assert ("interrupt" in pool, pool.count("device[")) == (interrupts, devices)


@pytest.mark.parametrize(("version", "pools"), [("2025.2.2", 1), ("2025.3.0", 3)])
def test_uncached_events_share_a_pool_until_2025_3(version, pools):
    def scenario(sim):
        repeat_fill(sim, sim.queue(), 3)

    assert len(calls(scenario, version, "zeEventPoolCreate", NO_CACHING)) == pools


def test_a_reference_too_few_does_no_harm_to_a_cached_event_that_nobody_holds():
    def scenario(sim):
        queue = sim.queue()
        barrier = sim.ur.enqueue_events_wait_with_barrier(queue, event=True)
        sim.ur.event_wait([barrier])
        release(sim, barrier)
        repeat_fill(sim, queue, 2)

    assert rules(scenario, "2026.1.2") == set()


def test_an_event_that_is_cached_while_held_is_handed_out_again():
    scenario = find_entry("barrier-event-released-twice").cases[0].scenario
    assert rules(scenario, "2026.1.2") == {"UR-HEAP-FREED-WHILE-HELD", "UR-EVENT-RECYCLED"}


def test_a_leaked_events_wait_does_not_keep_the_context():
    scenario = find_entry("events-wait-out-event-leak").cases[0].scenario
    assert rules(scenario, "2025.0.5") == {"ZE-LEAK", "ZE-POOL-DESTROY-LIVE", "ZE-CONTEXT-CHILDREN"}


@pytest.mark.parametrize(
    ("version", "rule"),
    [
        ("2025.0.5", "UR-CRASH"),
        ("2026.1.2", "UR-WAIT-RETURNED-EARLY"),
        ("2026.2.0", "SCENARIO-CALL-FAILED"),
    ],
)
def test_what_becomes_of_an_exception_goes_by_the_release(version, rule):
    trigger = find_entry("host-proxy-locks-event-twice").cases[0]
    outcomes = {"UR-CRASH", "UR-WAIT-RETURNED-EARLY", "SCENARIO-CALL-FAILED"}
    assert rules(trigger.scenario, version, trigger.setup) & outcomes == {rule}
