"""A native program's UR calls, which go ahead whatever the checker makes of them."""

import pytest
from finding_rig import each_twin
from player_rig import Player

from adapter import Event, QueueFlag, UrError, UrResult
from adapter.contract.leaks import report_leaks
from adapter.contract.records import Role
from l0sim import Call


class Rig(Player):
    def enqueue(self, name, queue, commands, wait=(), role=Role.SINGLE_COMMAND):
        with self.call(name, role, queue, wait=wait, made=(event := self.handle(Event))):
            self.fill(commands, self.buffer())
        return event

    def unfinished(self, handle):
        return sorted(call.function for call in self.checker.unfinished(handle))

    @property
    def rules(self):
        return [finding.rule for finding in self.findings]


@pytest.fixture
def rig():
    return Rig()


def test_a_call_is_open_until_it_is_closed(rig):
    with rig.call("urOuter"), rig.call("urInner"):
        assert [call.function for call in rig.checker.open_calls] == ["urOuter", "urInner"]
    assert rig.checker.open_calls == []


@each_twin
@pytest.mark.parametrize("role", [Role.SINGLE_COMMAND, Role.EXECUTION, Role.ORDERED_ALLOCATION])
def test_a_wait_covers_the_work_that_was_appended_during_the_command(rig, right, role):
    commands = rig.immediate()
    event = rig.enqueue("urFill", rig.ur_queue(), commands, role=role)
    with rig.call("urEventWait", Role.WAIT, wait=[None, event]):
        if right:
            rig.ze.command_list_host_synchronize(commands)
    assert rig.rules == ["UR-WAIT-RETURNED-EARLY"] * (not right)
    assert str(event) == "event[0]"


@each_twin
def test_a_command_follows_its_in_order_queue(rig, right):
    queue, commands = rig.ur_queue(), rig.immediate(in_order=right)
    rig.enqueue("urFirst", queue, commands)
    rig.enqueue("urSecond", queue, commands)
    rig.ze.command_list_host_synchronize(commands)
    assert rig.rules == ["UR-ORDER"] * (not right)


def test_what_only_orders_and_what_is_captured_is_no_work_but_a_timestamp_is(rig):
    queue, commands, capturing = rig.ur_queue(), rig.immediate(), rig.capturing()
    with rig.call("urNothing", Role.COMMAND, queue):
        rig.ze.command_list_append_barrier(commands)
        rig.fill(capturing, rig.buffer())
    with rig.call("urStamp", Role.COMMAND, queue):
        rig.ze.command_list_append_write_global_timestamp(commands, rig.buffer())
    with rig.call("urTask", Role.COMMAND, queue):
        rig.ze.command_list_append_host_function(commands, print)
    assert (rig.unfinished(queue), rig.rules) == (["urStamp", "urTask"], [])


@each_twin
def test_the_driver_event_of_a_command_is_the_programs_until_its_release_begins(rig, right):
    queue, commands, native = rig.ur_queue(), rig.immediate(), rig.event()
    with rig.call("urFill", Role.SINGLE_COMMAND, queue, made=(event := rig.handle(Event))):
        rig.fill(commands, rig.buffer(), signal=native)
    with rig.call("urAny", Role.RELEASE if right else Role.PLAIN, event):
        rig.ze.event_host_synchronize(native)
        rig.ze.event_host_reset(native)
    assert rig.rules == ["UR-EVENT-RECYCLED"] * (not right)


@each_twin
def test_a_command_that_fails_promises_nothing(rig, right):
    queue = rig.ur_queue()
    with rig.call("urFill", Role.SINGLE_COMMAND, queue) as record:
        record.error = UrError(UrResult.INVALID_SIZE, "refused") if right else None
    assert rig.rules == ["UR-RUNS-ONCE"] * (not right)


@pytest.mark.parametrize("in_order", [True, False])
def test_of_two_calls_that_overlap_neither_follows_the_other(rig, in_order):
    queue = rig.ur_queue(0 if in_order else QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)
    commands, outer = rig.immediate(in_order=True), rig.handle(Event)
    listed = rig.enqueue("urListed", rig.ur_queue(), commands)
    rig.enqueue("urBefore", queue, commands)
    with rig.call("urOuter", Role.COMMAND, queue, wait=[listed], made=outer):
        rig.fill(commands, rig.buffer())
        rig.enqueue("urInner", queue, commands)
        rig.enqueue("urInner", queue, commands, role=Role.BARRIER)
    rig.ze.command_list_append_barrier(commands)
    assert rig.unfinished(outer) == ["urBefore"] * in_order + ["urListed", "urOuter"]
    rig.ze.command_list_host_synchronize(commands)
    assert rig.rules == []


@each_twin
def test_a_finish_covers_only_what_its_queue_held_when_it_began(rig, right):
    queue, commands = rig.ur_queue(), rig.immediate(in_order=True)
    rig.enqueue("urBefore", queue, commands)
    with rig.call("urQueueFinish", Role.FINISH, queue):
        if right:
            rig.ze.command_list_host_synchronize(commands)
        rig.enqueue("urMeanwhile", queue, commands)
    assert ["urBefore" in finding.message for finding in rig.findings] == [True] * (not right)


@each_twin
def test_a_finish_that_nothing_overlaps_covers_the_whole_queue(rig, right):
    queue, commands = rig.ur_queue(), rig.immediate()
    rig.enqueue("urFill", queue, commands)
    with rig.call("urQueueFinish", Role.FINISH, queue):
        if right:
            rig.ze.command_list_host_synchronize(commands)
    assert rig.rules == ["UR-WAIT-RETURNED-EARLY"] * (not right)


def test_a_call_that_a_scenario_would_be_refused_draws_its_finding_and_goes_ahead(rig):
    queue = rig.ur_queue()
    event = rig.enqueue("urFill", queue, rig.immediate())
    with rig.call("urBarrier", Role.BARRIER, queue, given=event):
        pass
    assert (rig.rules, rig.checker.open_calls) == (["UR-EVENT-NOT-REUSABLE"], [])


def test_only_the_leaks_of_a_process_that_ended_well_are_judged(rig):
    for name in ("urKilled", "urEnded"):
        with rig.call(name, made=rig.handle(Event)):
            pass
        with rig.call(name, Role.ALLOCATION, rig.ur_context, operand=64, result=rig.buffer()):
            pass
    rig.ur_context.origin = Call("urContextCreate", None, ("app.cpp", 1))
    kept = report_leaks(
        rig.checker.ledger, rig.machine.findings, judges=lambda call: call.function == "urEnded"
    )
    assert [finding.objects for finding in rig.findings] == [
        ("event[1]",),
        ("shared[1]", "context[0]"),
    ]
    assert sorted(call.function for call in kept) == ["urContextCreate", *["zeMemAllocShared"] * 2]
