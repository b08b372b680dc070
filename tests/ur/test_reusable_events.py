"""An event from urEventCreateExp stands for the latest barrier that was given it."""

import pytest
from extension_rig import signalled_in_turn, timed_twice
from finding_rig import each_twin
from log_rig import NULL, Log, at, replay_text, rules_of, struct
from ur_rig import SCHEDULES, clean, each_kind, refused

from adapter.v2.queue import Queue
from l0lab import Setup, run_scenario


@each_kind
@pytest.mark.parametrize("schedule", SCHEDULES)
def test_it_orders_each_round(kind, schedule):
    run = run_scenario(signalled_in_turn(kind), Setup(adapter="v2", schedule=schedule))
    assert run.findings == []


def test_its_times_are_the_latest_barriers():
    assert run_scenario(timed_twice, Setup(adapter="v2")).findings == []


def test_an_adapter_that_leaves_it_as_it_was_breaks_the_order(monkeypatch):
    monkeypatch.setattr(Queue, "signal", lambda queue, wait, _: queue.barrier(wait, False))
    assert "UR-ORDER" in rules_of(run_scenario(signalled_in_turn(0), Setup(adapter="v2")))


def test_v1_has_none():
    with clean("v1") as rig, refused("UNSUPPORTED_FEATURE"):
        rig.ur.event_create_exp(rig.context, rig.device)


def test_a_commands_own_event_cannot_be_signalled():
    with clean("v2", finds=["UR-EVENT-NOT-REUSABLE"]) as rig:
        queue = rig.queue()
        event = rig.ur.enqueue_events_wait(queue, event=True)
        with refused("INVALID_ARGUMENT"):
            rig.ur.enqueue_events_wait_with_barrier(queue, signal=event)
        rig.settle(event)


@each_twin
def test_in_a_log_it_is_one_reference_however_often_it_is_signalled(tmp_path, right):
    log = Log()
    producer, consumer, memory = log.queue(), log.queue(), log.usm()
    where = {"hContext": log.context, "hDevice": log.device}
    desc = at(struct("exp_event_desc", flags=0))
    event = log.make("EventCreateExp", "phEvent", **where, pEventDesc=desc)
    log.own(event, "EventRelease", "hEvent")
    barrier = {"hQueue": producer, "pProperties": NULL, **log.waits(), "phEvent": at(event)}
    log.call("EnqueueEventsWaitWithBarrierExt", **barrier)
    log.fill(producer, memory)
    if right:
        log.call("EnqueueEventsWaitWithBarrierExt", **barrier)
    log.fill(consumer, memory, [event])
    run = replay_text(tmp_path, log.end(), adapter="v2")
    assert rules_of(run) == ["ZE-MEM-RACE"] * (not right)
