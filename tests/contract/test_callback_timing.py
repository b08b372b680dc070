"""An adapter that accepts a callback calls it once, and not before its command has run."""

import pytest
from contract_rig import Rig
from finding_rig import each_twin, tells
from ur_rig import SIZE, refused

from adapter.api.types import ExecutionInfo


def filled(rig):
    return rig.fill(rig.queue(), rig.usm("host", SIZE), event=True)


def accepted(rig, status=ExecutionInfo.COMPLETE):
    """Return a fill's event, and the function that the adapter was given for it."""
    event, given = filled(rig), []
    event.set_callback = lambda _, notify: given.append(notify)
    rig.ur.event_set_callback(event, status, lambda: "notified")
    return event, *given


@each_twin
def test_a_callback_comes_before_its_command_has_run(right):
    event, notify = accepted(rig := Rig())
    if right:
        rig.ur.event_wait([event])
    assert notify() == "notified"
    tells(
        rig.machine,
        """
        error UR-CALLBACK, blame adapter, about event[0]
        the callback of urEventSetCallback(event[0]) was called before its command had run
        [enqueued] Nothing had waited for the work of urEnqueueUSMFill(queue[0]) at HERE.
        """,
        unless=right,
    )


@pytest.mark.parametrize("status", [ExecutionInfo.SUBMITTED, ExecutionInfo.RUNNING])
def test_one_for_an_earlier_state_may(status):
    _, notify = accepted(rig := Rig(), status)
    assert (notify(), rig.rules) == ("notified", [])


@each_twin
def test_a_callback_comes_twice(right):
    event, notify = accepted(rig := Rig())
    rig.settle(event)
    for _ in range(1 if right else 2):
        assert notify() == "notified"
    rig.finish()
    tells(
        rig.machine,
        """
        error UR-CALLBACK, blame adapter, about event[0]
        the callback of urEventSetCallback(event[0]) was called again
        """,
        unless=right,
    )


@each_twin
def test_a_callback_never_comes_although_its_command_has_run(right):
    event, _ = accepted(rig := Rig())
    if not right:
        rig.ur.event_wait([event])
    rig.ur._checker.report_lost_work()
    tells(
        rig.machine,
        """
        error UR-CALLBACK, blame adapter, about event[0]
        the callback of urEventSetCallback(event[0]) was never called, although its command has run
        """,
        unless=right,
    )


def test_each_kind_of_fault_is_a_finding_of_its_own():
    _, notify = accepted(rig := Rig())
    notify(), notify(), notify()
    assert rig.counts == [("UR-CALLBACK", 1), ("UR-CALLBACK", 2)]


def test_a_callback_that_was_refused_is_not_owed():
    rig = Rig()
    event = filled(rig)
    with refused("UNSUPPORTED_FEATURE"):
        rig.ur.event_set_callback(event, ExecutionInfo.COMPLETE, print)
    rig.settle(event)
    rig.finish()
    assert rig.rules == []


def test_a_refusal_after_the_callback_has_come_is_still_that_refusal():
    rig = Rig()
    rig.ur.event_wait([event := filled(rig)])
    refuse = event.set_callback
    event.set_callback = lambda status, notify: (notify(), refuse(status, notify))
    with refused("UNSUPPORTED_FEATURE"):
        rig.ur.event_set_callback(event, ExecutionInfo.COMPLETE, list)
    assert rig.rules == []


def test_without_checks_the_callback_is_passed_on_unjudged():
    _, notify = accepted(rig := Rig(checks=False))
    assert (notify(), notify(), rig.rules) == ("notified", "notified", [])
