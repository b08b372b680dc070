"""The Python adapter reports the misuse of its own objects, of any kind."""

import pytest

from l0lab import Setup, run_scenario
from l0lab.catalogue import find_entry
from l0lab.catalogue.idioms import fill
from l0sim import KernelCode

MAKERS = {
    "event": lambda sim: (fill(sim, sim.queue()), sim.ur.event_release),
    "queue": lambda sim: (sim.queue(), sim.ur.queue_release),
    "kernel": lambda sim: (sim.kernel(KernelCode("empty")), sim.ur.kernel_release),
}


def findings_of(scenario):
    return run_scenario(scenario, Setup(adapter="v2")).findings


@pytest.mark.parametrize("kind", MAKERS)
def test_an_object_that_the_adapter_drops_too_often(kind):
    def scenario(sim):
        handle, release = MAKERS[kind](sim)
        handle.drop()
        release(handle)

    rules = [finding.rule for finding in findings_of(scenario)]
    assert rules == ["UR-HEAP-FREED-WHILE-HELD", "UR-HEAP-OVER-RELEASED"]


@pytest.mark.parametrize("kind", MAKERS)
def test_a_program_may_look_at_a_handle_that_it_has_released(kind):
    def scenario(sim):
        handle, release = MAKERS[kind](sim)
        release(handle)
        assert (repr(handle), handle.held, handle.destroyed) == (f"{kind}[0]", 0, True)

    assert findings_of(scenario) == []


def test_a_use_after_free_shows_the_objects_history():
    def scenario(sim):
        queue = sim.queue()
        sim.ur.queue_retain(queue)
        for _ in range(2):
            sim.ur.queue_release(queue)
        queue.is_empty()

    (finding,) = findings_of(scenario)
    assert finding.rule == "UR-HEAP-USE-AFTER-FREE"
    verbs = [line.split()[0] for line in finding.details[1:]]
    assert verbs == ["made", "retained", "released", "released", "destroyed"]
    assert [side.role for side in finding.sides] == verbs


def test_a_use_after_free_names_the_object_and_blames_the_adapter():
    name = "event-uses-freed-queue"
    case = find_entry(name).cases[0]
    assert run_scenario(case.scenario, case.setup | Setup(adapter="v2")).findings == []
    (finding,) = run_scenario(case.scenario, case.setup | Setup(defects=[name])).findings
    assert (finding.blame, finding.objects) == ("adapter", ["queue[0]", "event[0]"])


@pytest.mark.parametrize("released", [False, True])
def test_the_parts_of_a_queue_end_with_it(released):
    def scenario(sim):
        queue = sim.queue()
        lists = queue.core.lists
        if released:
            sim.ur.queue_release(queue)
        lists.prepare_switch(False)

    findings = run_scenario(scenario, Setup(adapter="v1")).findings
    seen = [finding.message.partition(" used ")[2] for finding in findings]
    assert seen == released * ["`last_list` of queue[0], which is destroyed"]
