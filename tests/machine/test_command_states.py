"""What an op says of where it stands, and how commands of one call are ordered."""

from types import SimpleNamespace

import pytest
from ze_rig import Rig

from l0sim import Call, Intent
from l0sim.device.commands import Command, Flag, Op, Stream, after_all_of
from l0sim.device.ordering import Node

LUCK = "The copy had ended by luck: "


class Home(SimpleNamespace):
    def __repr__(self):
        return "list[0]"


def a_call():
    return Call("append", None, ("app.py", 1))


def command_of(op=None, seen=False, **state):
    op = op or Op("copy", 1)
    command = op.latest = Command([], None, 0, 0, op, None, 0, 0, **state)
    command.seen = seen
    return command


@pytest.mark.parametrize(
    ("stream", "closed", "rest"),
    [
        (object(), False, "was captured from list[0], so it runs only in a replay."),
        (None, True, "is in list[0], which is closed but was never submitted."),
        (None, False, "is in list[0], which is still open and was never submitted."),
    ],
)
def test_an_op_that_never_ran_says_what_keeps_it(stream, closed, rest):
    op = Op("copy", 1, home=Home(stream=stream, closed=closed))
    assert (op.why_unordered(), repr(op)) == (f"The copy {rest}", "the copy in list[0]")
    assert op.ordered_before_host is False


@pytest.mark.parametrize(
    ("on_cpu", "state", "sentence"),
    [
        (False, {}, "The copy has yet to start."),
        (True, {"started": True}, "The copy is running."),
        (False, {"seen": True}, "The copy was lost with the device."),
        (False, {"ended": True}, LUCK + "nothing that the host waited for is ordered after it."),
        (True, {"ended": True}, LUCK + "the driver does not always leave such a copy to the CPU."),
    ],
)
def test_an_op_that_was_submitted_says_how_far_it_has_come(on_cpu, state, sentence):
    op = command_of(Op("copy", 1, on_cpu=on_cpu), **state).op
    assert (op.why_unordered(), op.ordered_before_host) == (sentence, False)


def test_an_op_that_has_ended_and_was_seen_is_ordered_before_the_host():
    assert command_of(seen=True, ended=True).op.ordered_before_host is True


def test_a_copy_of_an_op_does_the_same_and_has_no_past():
    op, call = Op("fill", 9, is_work=True, intent=Intent(), recorded=Intent()), a_call()
    command_of(op)
    copy = op.copy_for(call)
    assert (copy.kind, copy.cost_ns, copy.is_work, copy.call) == ("fill", 9, True, call)
    assert (copy.latest, copy.intent, copy.recorded) == (None, None, None)


def test_a_retired_op_lets_go_of_its_effects_and_waits():
    op = Op("copy", 1, effect=print, late_effect=print, waits=[Flag(None)])
    op.retire()
    assert (op.effect, op.late_effect, op.waits) == (None, None, ())


def test_a_commands_call_is_that_of_its_own_intent_or_its_ops_or_else_the_append():
    command = command_of()
    command.op.call = a_call()
    assert (command.call, command.asked) == (command.op.call, None)
    for holder in (command.op, command):
        holder.intent = intent = Intent()
        intent.call = a_call()
        assert (command.call, command.asked) == (intent.call, intent)


def test_commands_of_one_call_are_unordered_only_if_both_were_recorded_so():
    class Place:
        def __init__(self, *past):
            self.follows = past.__contains__

    def recorded(place):
        return command_of(Op("copy", 1, recorded=place))

    first = Place()
    second = Place(first)
    assert recorded(second).follows_within_call(recorded(first))
    assert not recorded(first).follows_within_call(recorded(second))
    assert recorded(first).follows_within_call(recorded(first))
    assert recorded(first).follows_within_call(recorded(None))
    assert recorded(None).follows_within_call(recorded(first))
    assert recorded(first).follows_within_call(Node([], None, 0, 0))


def test_a_command_has_one_flag_for_its_end_which_only_it_can_set():
    command = command_of()
    flag = command.ending_flag()
    assert command.ending_flag() is flag
    assert (flag.owner, flag.setters, flag.is_set) == (command.op, {command: None}, False)


@pytest.mark.parametrize("order", [(), (0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_an_action_runs_once_when_the_last_command_ends(order):
    commands, ran = [command_of() for _ in order], []
    after_all_of([*commands, command_of(ended=True)], lambda: ran.append(True))
    for position in order:
        assert ran == []
        commands[position].ended = True
        for waiter in commands[position].ending_flag().waiters:
            waiter()
    assert ran == [True]


def test_a_stream_is_blocked_by_a_flag_before_a_holder_before_its_oldest_work():
    device = Rig().device
    stream = Stream(device, device.engines[0][0], None)
    assert stream.blocker() is None
    oldest, holder, flag = command_of(), command_of(), Flag(None)
    stream.running.update({oldest: None, holder: None})
    assert stream.blocker() is oldest
    stream.holding = holder
    assert stream.blocker() is holder
    stream.stalled_on = flag
    assert stream.blocker() is flag
