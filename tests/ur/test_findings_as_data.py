"""A contract finding names its other calls, its objects, and whose fault it is."""

import pytest
from ur_rig import SIZE, Rig, refused

from adapter.contract import rules
from l0sim import Rule


def told(rig):
    return [
        (each.rule, each.blame, [(side.role, side.call.function) for side in each.sides])
        for each in rig.machine.findings
    ]


def objects(rig):
    return next(iter(rig.machine.findings)).objects


def test_every_rule_has_its_blame():
    blames = {rule.id: rule.blame for rule in vars(rules).values() if isinstance(rule, Rule)}
    assert {rule: blame for rule, blame in blames.items() if blame != "adapter"} == {
        "UR-USE-AFTER-RELEASE": "program",
        "UR-LEAK": "program",
        "UR-POOL-IN-USE": "program",
        "UR-EVENT-NOT-REUSABLE": "program",
        "UR-CONTEXT-KEPT": "runtime",
    }


def test_a_released_handle_has_its_history_as_sides():
    rig = Rig("v2")
    rig.ur.queue_release(queue := rig.queue())
    with refused("INVALID_QUEUE"):
        rig.ur.queue_flush(queue)
    steps = [("made", "urQueueCreate"), ("released", "urQueueRelease")]
    steps.append(("destroyed", "urQueueRelease"))
    assert told(rig) == [("UR-USE-AFTER-RELEASE", "program", steps)]
    assert objects(rig) == ("queue[0]",)


@pytest.mark.parametrize("waits", [True, False])
def test_a_finish_that_does_not_wait_names_the_command(waits):
    rig = Rig("v2")
    rig.fill(queue := rig.queue(), memory := rig.usm("device", SIZE))
    if not waits:
        queue.finish = lambda: None
    rig.ur.queue_finish(queue)
    broken = ("UR-WAIT-RETURNED-EARLY", "adapter", [("enqueued", "urEnqueueUSMFill")])
    assert told(rig) == [broken] * (not waits)
    assert waits or {"queue[0]", str(memory.allocation)} < set(objects(rig))


@pytest.mark.parametrize(("under_sycl", "blame"), [(True, "runtime"), (False, "program")])
def test_a_context_that_is_kept_is_the_fault_of_whoever_made_it(under_sycl, blame):
    rig = Rig("v1")
    rig.ur.context_create(rig.devices)
    rig.ur.finish(under_sycl)
    assert told(rig) == [("UR-CONTEXT-KEPT", blame, [])]
    assert objects(rig)[0] == "context[0]"
