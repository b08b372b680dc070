"""Which driver event and which earlier promises a command stands for, and for how long."""

import weakref
from types import SimpleNamespace

import pytest
from finding_rig import each_twin
from player_rig import Player
from ur_rig import OUT_OF_ORDER, PROFILING

from adapter import Event, EventStatus, ProfilingInfo, QueueInfo, UrError, UrResult
from adapter.api.handles import CommandBuffer
from adapter.contract.ledger import history_of
from adapter.contract.promise import Watched
from adapter.contract.records import Role

FAILURE = UrError(UrResult.OUT_OF_HOST_MEMORY, "there is none left")
WAYS_TO_LEARN = pytest.mark.parametrize(
    "role", [Role.WAIT, Role.EVENT_QUERY, Role.FINISH, Role.QUEUE_QUERY], ids=lambda role: role.name
)


@pytest.fixture
def rig():
    return Player()


def learn_of_the_end(rig, role, work):
    """Return the call that tells the program that `work` is over."""
    event, queue = work.event, work.record.subject
    fields = {
        Role.WAIT: {"wait": [event]},
        Role.EVENT_QUERY: {"subject": event, "result": EventStatus.COMPLETE},
        Role.FINISH: {"subject": queue},
        Role.QUEUE_QUERY: {"subject": queue, "operand": QueueInfo.EMPTY, "result": True},
    }[role]
    return rig.do("urLearn", role, **fields).call


def held(rig, *natives):
    """Return whether each is the driver event of a held one, by the adapter's reset of it."""
    rig.ze.device_synchronize(rig.device)
    for native in natives:
        with rig.call(f"urReset{native}"):
            rig.ze.event_host_reset(native)
    told = {found.objects[1] for found in rig.findings if found.rule == "UR-EVENT-RECYCLED"}
    return [str(native) in told for native in natives]


@pytest.mark.parametrize("resets", [False, True])
def test_the_event_of_a_run_is_the_last_signal_that_its_own_list_does_not_reset(rig, resets):
    commands, regular, (first, last) = rig.immediate(in_order=True), rig.regular(), rig.events(2)
    if resets:
        rig.ze.command_list_append_event_reset(regular, last)
    fields = {"operand": rig.make(CommandBuffer), "made": rig.handle(Event)}
    with rig.call("urRun", Role.EXECUTION, rig.ur_queue(), **fields):
        rig.ze.command_list_append_signal_event(commands, first)
        rig.ze.command_list_append_signal_event(commands, last)
        rig.submit(regular)
    assert held(rig, first, last) == [resets, not resets]


def test_a_piece_that_is_not_the_last_does_not_give_the_event(rig):
    commands, native = rig.immediate(), rig.event()
    with rig.call("urFill", Role.COMMAND, rig.ur_queue(), made=rig.handle(Event)):
        rig.fill(commands, rig.buffer(), signal=native)
        rig.fill(commands, rig.buffer())
    assert held(rig, native) == [False]


@pytest.mark.parametrize("by_the_host", [False, True])
def test_nor_does_a_signal_that_a_map_with_no_work_has_waited_for(rig, by_the_host):
    commands, native = rig.immediate(), rig.event()
    with rig.call("urMap", Role.COMMAND, rig.ur_queue(), made=rig.handle(Event)):
        rig.ze.command_list_append_signal_event(commands, native)
        if by_the_host:
            rig.ze.event_host_synchronize(native)
        rig.ze.command_list_append_barrier(commands)
    assert held(rig, native) == [not by_the_host]


@pytest.mark.parametrize(
    ("has_work", "beyond_ns", "is_wrong"), [(False, 0, False), (False, 1, True), (True, 1, False)]
)
def test_with_no_signal_only_a_marker_that_ends_after_the_first_tick_is_judged(
    rig, has_work, beyond_ns, is_wrong
):
    rig.host.sleep(1_000_000)
    event = (rig.work if has_work else rig.marker)("urCommand", rig.ur_queue(PROFILING)).event
    time_ns = rig.machine.profile.timer.tick_ns + beyond_ns
    rig.do("urTime", Role.TIME_QUERY, event, operand=ProfilingInfo.COMMAND_END, result=time_ns)
    assert rig.blames == [("UR-QUERY-WRONG", "adapter")] * is_wrong


@pytest.mark.parametrize(
    ("flags", "is_over", "links"), [(OUT_OF_ORDER, False, 1), (0, False, 1), (0, True, 0)]
)
def test_a_shared_event_links_its_commands_once_unless_the_first_is_over(
    rig, flags, is_over, links
):
    first = rig.marker("urFirst", queue := rig.ur_queue(flags))
    if is_over:
        learn_of_the_end(rig, Role.WAIT, first)
    second = rig.do("urSecond", Role.COMMAND, queue, made=first.event)
    assert second.promise.intent.links == [first.record.promise.intent] * links


@WAYS_TO_LEARN
def test_the_call_that_tells_of_an_end_is_the_one_that_a_ruling_cites(rig, role):
    first = rig.work("urFirst", rig.ur_queue())
    call = learn_of_the_end(rig, role, first)
    second = rig.work("urSecond", rig.ur_queue())
    blame, (_, promise) = rig.machine.arbiter.promises.between(first.command, second.command, 0)
    assert (blame, promise.call) == ("adapter", call)


def test_but_not_for_a_command_whose_call_had_begun_by_then(rig):
    first = rig.work("urFirst", rig.ur_queue())
    with rig.call("urSecond", Role.COMMAND, rig.ur_queue()):
        learn_of_the_end(rig, Role.WAIT, first)
        rig.fill(rig.immediate(), rig.buffer())
    assert rig.machine.arbiter.promises.between(*rig.submitted, 0) == ("unknown", ())


@WAYS_TO_LEARN
@each_twin
def test_to_learn_of_a_markers_end_excuses_only_what_is_enqueued_afterwards(rig, role, right):
    queue, other, commands = rig.ur_queue(), rig.ur_queue(), rig.immediate()
    rig.work("urFirst", queue, on=commands)
    marker = rig.marker("urMarker", queue)
    if not right:
        rig.work("urBehind", other, marker)
    rig.ze.command_list_host_synchronize(commands)
    learn_of_the_end(rig, role, marker)
    if right:
        rig.work("urBehind", other, marker)
    rig.ze.device_synchronize(rig.device)
    assert rig.blames == [("UR-ORDER", "adapter")] * (not right)


def test_a_marker_keeps_its_links_until_all_that_began_before_its_wait_has_ended():
    watched = Watched()
    markers = [SimpleNamespace(after=["link"], barrier="b", witnesses={}) for _ in range(4)]

    def wait_for(marker, *pending_since_ns):
        watched.clear()
        watched.update({ns: SimpleNamespace(began_ns=ns) for ns in pending_since_ns})
        watched.keep_links_of(marker)
        return [bool(each.after) for each in markers]

    assert wait_for(markers[0], 10, 20) == [True] * 4
    assert wait_for(markers[1], 20, 30) == [True] * 4
    assert wait_for(markers[2], 21, 40) == [False, True, True, True]
    assert wait_for(markers[3], 41) == [False, False, False, True]
    assert vars(markers[0]) == {"after": (), "barrier": None, "witnesses": None}


@each_twin
def test_a_command_gives_up_its_links_only_if_it_was_found_to_keep_them(rig, right):
    queue, commands = rig.ur_queue(), rig.immediate(in_order=True)
    first = rig.work("urFirst", queue, on=commands if right else None)
    second = rig.work("urSecond", queue, on=commands)
    rig.ze.command_list_host_synchronize(commands)
    assert rig.checker.unfinished(second.event) == [first.call] * (not right)
    assert list(second.record.promise.after) == [first.record.promise] * (not right)


@each_twin
def test_a_barrier_that_is_seen_to_hold_vouches_for_all_before_it(rig, right):
    queue, commands = rig.ur_queue(OUT_OF_ORDER), rig.immediate()
    rig.work("urFirst", queue, on=commands if right else None)
    with rig.call("urBarrier", Role.BARRIER, queue) as record:
        rig.ze.command_list_append_barrier(commands)
    rig.ze.command_list_host_synchronize(commands)
    assert list((record.promise.witnesses or {}).values()) == rig.submitted[-1:] * right


@each_twin
def test_a_marker_does_not_vouch_for_a_barrier_that_its_follower_was_not_held_to(rig, right):
    queue, commands = rig.ur_queue(OUT_OF_ORDER), rig.immediate(in_order=True)
    rig.work("urFirst", queue, on=commands if right else None)
    rig.marker("urBarrier", queue, role=Role.BARRIER)
    listed = rig.work("urListed", rig.ur_queue(), on=commands)
    barrier = rig.marker("urBarrier", queue, listed, role=Role.BARRIER)
    rig.work("urFollower", rig.ur_queue(), barrier, on=commands)
    rig.work("urLast", queue, on=commands)
    rig.ze.command_list_host_synchronize(commands)
    assert rig.blames == [("UR-BARRIER", "adapter")] * (not right)


@pytest.mark.parametrize("is_work", [False, True])
def test_only_work_is_missed_from_a_batch_that_was_never_submitted(rig, is_work):
    queue, regular = rig.ur_queue(), rig.regular()
    with rig.call("urCommand", Role.COMMAND, queue):
        rig.fill(regular, rig.buffer()) if is_work else rig.ze.command_list_append_barrier(regular)
    rig.release(queue)
    rig.checker.report_lost_work()
    assert rig.blames == [("UR-RUNS-ONCE", "adapter")] * is_work


@pytest.mark.parametrize("role", [Role.COMMAND, Role.EXECUTION])
def test_nothing_is_kept_of_a_command_that_fails(rig, role):
    fields = {"operand": rig.make(CommandBuffer), "error": FAILURE}
    record = rig.do("urCommand", role, rig.ur_queue(), **fields)
    assert (record.promise.intent.known_from, rig.machine.arbiter.intents.live) == (0, {})
    promise, record.promise = weakref.ref(record.promise), None
    assert promise() is None


def test_a_free_that_fails_in_the_adapter_has_still_ended_its_block(rig):
    rig.free(block := rig.allocate(rig.buffer(), 8), error=FAILURE)
    assert block.block_at().free.call.function == "urUSMFree"


def test_a_free_that_goes_to_the_driver_is_left_to_the_drivers_rules(rig):
    block = rig.allocate(rig.buffer(64), 64)
    rig.work("urFill", rig.ur_queue(), memory=block)
    with rig.call("urUSMFree", Role.FREE, rig.ur_context, operand=block):
        rig.ze.mem_free(rig.context, block)
    assert [rule for rule, _ in rig.blames] == ["ZE-MEM-FREE-IN-USE"]


def test_a_handle_that_the_program_never_had_has_no_making_in_its_history(rig):
    assert history_of(rig.handle(Event)) == ["The history of an internal event:"]


@pytest.mark.parametrize("is_regular", [False, True])
def test_only_work_in_a_regular_list_may_reach_the_device_in_a_later_call(rig, is_regular):
    rig.work("urFirst", queue := rig.ur_queue())
    second = rig.work("urSecond", queue, on=rig.regular() if is_regular else None)
    assert second.record.promise.intent.is_batched == is_regular


def test_a_run_covers_a_recorded_timestamp_but_no_recorded_barrier(rig):
    commands, regular, queue = rig.make(CommandBuffer), rig.regular(), rig.ur_queue()
    with rig.call("urStamp", Role.RECORDING, commands):
        rig.ze.command_list_append_write_global_timestamp(regular, rig.buffer())
    with rig.call("urBarrier", Role.RECORDING, commands):
        rig.ze.command_list_append_barrier(regular)
    with rig.call("urRun", Role.EXECUTION, queue, operand=commands):
        rig.submit(regular)
    assert [call.function for call in rig.checker.unfinished(queue)] == ["urStamp"]
