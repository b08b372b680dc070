"""Capturing graphs and replaying them."""

import pytest
from ze_rig import ADD, MAIN_COPY, MS, NOT_READY, SIZE, SUCCESS, Rig

from l0sim import CounterFlag, KernelCode


def test_a_capture_runs_nothing_and_each_replay_runs_everything(clean):
    ze, buffer, result, runs = clean.ze, clean.device_buffer(), clean.host.malloc(SIZE), []
    commands = clean.capturing()
    graph = ze.command_list_get_graph(commands)
    assert ze.graph_is_empty(graph)
    clean.launch(commands, ADD, buffer, 2)
    clean.copy(commands, result, buffer)  # Outside a capture, the CPU would do this one at once.
    ze.command_list_append_host_function(commands, lambda: runs.append(clean.value(result)))
    assert ze.command_list_end_graph_capture(commands) is graph
    assert ze.command_list_host_synchronize(commands) is SUCCESS
    assert (clean.peek(buffer), runs, ze.graph_is_empty(graph)) == (0, [], False)
    executable = ze.graph_instantiate(graph)
    for _ in range(3):
        ze.command_list_append_graph(commands, executable)
    ze.command_list_host_synchronize(commands)
    assert (clean.value(result), runs) == (6, [2, 4, 6])


def test_an_empty_graph_only_passes_its_signal_on(clean):
    ze, commands, graph = clean.ze, clean.immediate(), clean.ze.graph_create(clean.context)
    gate, done = clean.events(2)
    ze.command_list_begin_capture_into_graph(commands, graph)
    assert ze.command_list_end_graph_capture(commands) is graph
    ze.command_list_append_graph(commands, ze.graph_instantiate(graph), done, [gate])
    assert ze.event_host_synchronize(done, MS) is NOT_READY
    ze.event_host_signal(gate)
    assert ze.event_host_synchronize(done) is SUCCESS


def test_nested_forks_last_until_the_end_and_the_signal_covers_them(clean):
    ze, root = clean.ze, clean.capturing()
    child, grandchild = clean.immediate(in_order=True), clean.immediate(MAIN_COPY, in_order=True)
    lists, (a, b, c) = (root, child, grandchild), (clean.buffer() for _ in range(3))
    event = clean.graph_event()  # One event for every edge: each wait keeps the signal before it.
    clean.launch(root, ADD, a, 1, signal=event)
    assert list(map(ze.command_list_is_graph_capture_enabled, lists)) == [True, False, False]
    clean.copy(child, b, a, event, [event])
    clean.copy(grandchild, c, b, event, [event])
    clean.launch(child, ADD, c, 10, signal=event, wait=[event])
    ze.command_list_append_wait_on_events(root, [event])
    assert len(set(map(ze.command_list_get_graph, lists))) == 1
    executable, done = clean.instantiate(root), clean.counter()
    assert not any(map(ze.command_list_is_graph_capture_enabled, lists))
    ze.event_destroy(event)
    for replays in (1, 2):
        ze.command_list_append_graph(root, executable, done)
        ze.event_host_synchronize(done)
        assert list(map(clean.value, (a, b, c))) == [replays, replays, replays + 10]


def test_branches_overlap():
    rig, slow = Rig(), KernelCode("slow", duration_ns=MS)
    root, event = rig.capturing(), rig.graph_event()
    rig.ze.command_list_append_signal_event(root, event)
    rig.launch(rig.immediate(in_order=True), slow, signal=event, wait=[event])
    rig.launch(root, slow)
    rig.ze.command_list_append_wait_on_events(root, [event])
    executable, start_ns = rig.instantiate(root), rig.host.now_ns
    rig.replay(root, executable)
    assert MS < rig.host.now_ns - start_ns < 1.1 * MS


def test_only_replays_of_one_instance_are_serialised(clean):
    ze, commands, gate, runs = clean.ze, clean.capturing(), clean.event(), []
    ze.command_list_append_host_function(commands, lambda: runs.append(1))
    graph = ze.command_list_end_graph_capture(commands)
    one, another = ze.graph_instantiate(graph), ze.graph_instantiate(graph)
    ze.command_list_append_graph(clean.immediate(), one, wait=[gate])
    ze.command_list_append_graph(commands, one)
    clean.replay(clean.immediate(), another)
    assert (ze.command_list_host_synchronize(commands, MS), runs) == (NOT_READY, [1])
    ze.event_host_signal(gate)
    assert (ze.command_list_host_synchronize(commands), runs) == (SUCCESS, [1, 1, 1])


def test_a_regular_event_is_signalled_by_the_replay(clean):
    ze, commands, event, buffer = clean.ze, clean.capturing(), clean.event(), clean.buffer()
    clean.launch(commands, ADD, buffer, 1, signal=event)
    assert ze.event_query_status(event) is NOT_READY
    executable = clean.instantiate(commands)
    for replays in (1, 2):
        ze.command_list_append_graph(commands, executable)
        ze.event_host_synchronize(event)
        assert clean.value(buffer) == replays
        ze.event_host_reset(event)


def test_only_an_external_counter_event_reports_on_a_replay(rig, twin):
    commands, buffer = rig.capturing(), rig.buffer()
    event = rig.graph_event(CounterFlag.EXTERNAL if twin.right else 0)
    rig.fill(commands, buffer, 9, event)
    rig.ze.command_list_append_graph(commands, rig.instantiate(commands))
    assert rig.ze.event_host_synchronize(event) is SUCCESS
    assert rig.value(buffer) == 9 or not twin.right
    twin.expect("ZE-MEM-RACE", "the fill in list[0]", "zeCommandListAppendGraphExt")


def test_a_wait_for_an_external_event_follows_its_latest_signal(clean):
    commands, producer = clean.capturing(), clean.immediate(in_order=True)
    event, source, result = clean.graph_event(CounterFlag.EXTERNAL), clean.buffer(), clean.buffer()
    clean.copy(commands, result, source, wait=[event])
    executable = clean.instantiate(commands)
    for value in (3, 4):
        clean.fill(producer, source, value, event)
        clean.replay(commands, executable)
        assert (clean.value(result), clean.value(source)) == (value, value)


def test_appended_regular_lists_are_captured(clean):
    ze, commands, inner = clean.ze, clean.capturing(), clean.regular(in_order=True)
    buffer, event = clean.buffer(), clean.graph_event()
    clean.launch(inner, ADD, buffer, 1, signal=event)
    clean.launch(inner, ADD, buffer, 2, wait=[event])
    ze.command_list_close(inner)
    ze.command_list_immediate_append_command_lists_exp(commands, [inner])
    executable = clean.instantiate(commands)
    ze.command_list_host_synchronize(commands)
    assert clean.value(buffer) == 0
    ze.command_list_append_graph(commands, executable)
    clean.replay(commands, executable)
    assert clean.value(buffer) == 6


def test_hooks_tell_a_capture_from_a_replay(clean):
    captured, appended, commands = [], [], clean.capturing()
    clean.machine.hooks.captured.append(captured.append)
    clean.machine.hooks.appended.append(appended.append)
    clean.fill(commands, clean.buffer())
    executable = clean.instantiate(commands)
    assert ([op.kind for op in captured], appended) == (["fill"], [])
    clean.replay(commands, executable)
    clean.ze.command_list_append_graph(commands, executable)
    assert [(op.call.function, op.ordered_before_host) for op in appended if op.is_work] == [
        ("zeCommandListAppendGraphExt", True),
        ("zeCommandListAppendGraphExt", False),
    ]
    assert not captured[0].ordered_before_host
    assert "runs only in a replay" in captured[0].why_unordered()


@pytest.mark.parametrize("in_order", [False, True])
def test_a_fork_waits_for_what_the_replay_waits_for(clean, in_order):
    ze, root, child = clean.ze, clean.capturing(in_order), clean.immediate(in_order=in_order)
    (forked, joined, gate), buffer = clean.events(3), clean.buffer()
    ze.command_list_append_signal_event(root, forked)
    clean.fill(child, buffer, 5, joined, [forked])
    ze.command_list_append_wait_on_events(root, [joined])
    ze.command_list_append_graph(root, clean.instantiate(root), wait=[gate])
    assert (ze.event_host_synchronize(joined, MS), clean.peek(buffer)) == (NOT_READY, 0)
    ze.event_host_signal(gate)
    ze.command_list_host_synchronize(root)
    assert clean.value(buffer) == 5


def test_graphs_and_their_instances_are_counted_apart(clean):
    graph = clean.ze.command_list_end_graph_capture(clean.capturing())
    for _ in range(2):
        clean.ze.graph_instantiate(graph)
    peak = clean.machine.peak_live
    assert (peak["graph"], peak["executable_graph"]) == (1, 2)
