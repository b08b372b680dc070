"""The rules of graph capture, and of a graph's lifetime."""

import pytest
from ze_rig import ADD, MAIN_COPY, SUCCESS, hangs, refused

from l0sim import CommandQueueMode, CounterFlag, ZeError, ZeResult

ARGUMENT, UNSUPPORTED = ZeResult.INVALID_ARGUMENT, ZeResult.GRAPH_CAPTURE_UNSUPPORTED


@pytest.fixture(params=["regular", "synchronous"])
def unfit(request, rig):
    """A list that cannot capture."""
    if request.param == "regular":
        return rig.regular()
    return rig.immediate(mode=CommandQueueMode.SYNCHRONOUS)


def capture_a_signal(rig, flags=0):
    commands, event = rig.capturing(), rig.graph_event(flags)
    rig.ze.command_list_append_signal_event(commands, event)
    return commands, event


def test_begin_needs_an_asynchronous_immediate_list(rig, unfit):
    rig.capturing()
    refused(ARGUMENT, rig.ze.command_list_begin_graph_capture, unfit)
    rig.found("ZE-GRAPH-BEGIN", "not an asynchronous immediate list")


def test_begin_into_a_graph_lets_that_pass_and_captures_nothing(rig, unfit):
    graph = rig.ze.graph_create(rig.context)
    rig.ze.command_list_begin_capture_into_graph(unfit, graph)
    rig.fill(unfit, rig.buffer())
    assert rig.ze.graph_is_empty(graph)
    rig.found("ZE-GRAPH-BEGIN", "will not be captured")


def test_a_list_is_in_one_capture_at_a_time(rig):
    commands = rig.capturing()
    refused(ARGUMENT, rig.ze.command_list_begin_graph_capture, commands)
    rig.ze.command_list_end_graph_capture(commands)
    rig.ze.command_list_begin_graph_capture(commands)
    rig.found("ZE-GRAPH-BEGIN", "capturing already", "began to capture ze_graph[0]")


def test_only_an_empty_graph_is_captured_into(rig):
    ze, commands = rig.ze, rig.capturing()
    graph = ze.command_list_end_graph_capture(commands)
    ze.command_list_begin_capture_into_graph(commands, graph)
    rig.fill(commands, rig.buffer())
    ze.command_list_end_graph_capture(commands)
    refused(ARGUMENT, ze.command_list_begin_capture_into_graph, commands, graph)
    rig.found("ZE-GRAPH-BEGIN", "not empty")


@pytest.mark.parametrize("kind", ["command_list", "event"])
def test_the_host_waits_only_after_the_capture(rig, kind):
    commands, event = capture_a_signal(rig)
    wait = getattr(rig.ze, f"{kind}_host_synchronize"), event if kind == "event" else commands
    refused(UNSUPPORTED, *wait)
    rig.ze.command_list_end_graph_capture(commands)
    assert wait[0](wait[1]) is SUCCESS
    rig.found("ZE-GRAPH-HOST-SYNC")


def test_a_fork_needs_an_asynchronous_immediate_list(rig, unfit):
    (commands, event), wait = capture_a_signal(rig), rig.ze.command_list_append_wait_on_events
    refused(ZeResult.INVALID_COMMAND_LIST_TYPE, wait, unfit, [event])
    rig.ze.command_list_end_graph_capture(commands)
    wait(unfit, [event])
    rig.found("ZE-GRAPH-FORK-KIND", "captured in ze_graph[0]")


def test_two_captures_do_not_merge(rig):
    (first, ours), (second, theirs) = capture_a_signal(rig), capture_a_signal(rig)
    wait, merge = rig.ze.command_list_append_wait_on_events, ZeResult.GRAPH_CAPTURE_MERGE_ATTEMPT
    refused(merge, wait, first, [theirs])
    refused(merge, wait, rig.immediate(), [ours, theirs])
    rig.ze.command_list_end_graph_capture(second)
    wait(first, [ours, theirs])
    assert rig.found("ZE-GRAPH-MERGE", "ze_graph[1]", "ze_graph[0]").count == 2


def test_an_internal_event_stays_inside_until_the_capture_ends(rig):
    signal, outside = rig.ze.command_list_append_signal_event, rig.immediate(in_order=True)
    signal(outside, capture_a_signal(rig, CounterFlag.EXTERNAL)[1])
    commands, event = capture_a_signal(rig)
    refused(ZeResult.GRAPH_INTERNAL_EVENT, signal, outside, event)
    rig.ze.command_list_end_graph_capture(commands)
    signal(outside, event)
    rig.found("ZE-GRAPH-INTERNAL-EVENT", "internal to ze_graph[1]")


@pytest.mark.parametrize("fault", [None, "never waits", "comes after the last signal"])
def test_every_fork_is_joined_after_its_work(rig, fault):
    ze, (root, event), child = rig.ze, capture_a_signal(rig), rig.immediate(in_order=True)
    rig.fill(child, rig.buffer(), 1, event, [event])
    if fault != "never waits":
        ze.command_list_append_wait_on_events(root, [event])
    if fault is None:
        ze.command_list_append_barrier(child)
        assert (len(rig.instantiate(root).streams), rig.findings) == (1, [])
        return
    rig.fill(child, rig.buffer())
    with pytest.raises(ZeError, match="GRAPH_UNJOINED_FORKS") as caught:
        ze.command_list_end_graph_capture(root)
    rig.found("ZE-GRAPH-UNJOINED", "list[1] unjoined", "was forked into", fault)
    assert not any(map(ze.command_list_is_graph_capture_enabled, (root, child)))
    refused(ZeResult.INVALID_GRAPH, ze.graph_instantiate, caught.value.output)
    refused(ZeResult.INVALID_GRAPH, ze.graph_is_empty, caught.value.output)


def test_a_capture_ends_once(rig):
    commands, idle = rig.capturing(), ZeResult.COMMAND_LIST_NOT_CAPTURING
    rig.ze.command_list_end_graph_capture(commands)
    refused(idle, rig.ze.command_list_get_graph, commands)
    refused(idle, rig.ze.command_list_end_graph_capture, commands)
    rig.found("ZE-GRAPH-END-IDLE", "zeCommandListEndGraphCaptureExt")


def test_it_ends_on_the_list_that_began_it(rig):
    (root, event), child = capture_a_signal(rig), rig.immediate(in_order=True)
    rig.ze.command_list_append_barrier(child, event, [event])
    rig.ze.command_list_append_wait_on_events(root, [event])
    refused(ARGUMENT, rig.ze.command_list_end_graph_capture, child)
    rig.instantiate(root)
    rig.found("ZE-GRAPH-END-FORK", "list[1]", "list[0] began")


def test_only_an_ended_capture_is_instantiated(rig):
    commands = rig.capturing()
    refused(ARGUMENT, rig.ze.graph_instantiate, rig.ze.command_list_get_graph(commands))
    rig.instantiate(commands)
    rig.found("ZE-GRAPH-INSTANTIATE-OPEN")


def test_a_graphs_counter_events_must_suit_regular_lists(rig):
    rig.instantiate(capture_a_signal(rig)[0])
    commands = rig.capturing()
    rig.ze.command_list_append_signal_event(commands, rig.counter(CounterFlag.IMMEDIATE))
    refused(ARGUMENT, rig.instantiate, commands)
    rig.found("ZE-CB-LIST-KIND", "not for regular lists")


def test_no_replay_is_captured(rig):
    executable, commands = rig.instantiate(rig.capturing()), rig.capturing()
    rig.replay(rig.immediate(), executable)
    refused(UNSUPPORTED, rig.ze.command_list_append_graph, commands, executable)
    rig.found("ZE-GRAPH-NESTED")


def test_a_replay_needs_the_ordinal_of_the_capture(rig, twin):
    rig.replay(rig.immediate(0 if twin.right else MAIN_COPY), rig.instantiate(rig.capturing()))
    twin.expect("ZE-QUEUE-ORDINAL", "captured on ordinal 0")


def test_a_replay_that_can_never_end_is_explained(rig):
    (root, event), child = capture_a_signal(rig), rig.immediate(in_order=True)
    rig.ze.command_list_append_barrier(child, event, [event, rig.event()])
    rig.ze.command_list_append_wait_on_events(root, [event])
    hangs(rig.replay, root, rig.instantiate(root))
    rig.found("ZE-EVENT-NEVER-SIGNALLED", "the barrier in list[1]", "ze_event[1] is never")


class Parts:
    """A graph of one regular list with one launch, and ways to take each part away."""

    def __init__(self, rig):
        ze, buffer, kernel, inner = rig.ze, rig.buffer(), rig.kernel(ADD), rig.regular()
        ze.command_list_append_launch_kernel_with_arguments(inner, kernel, (1,), (1,), [buffer, 1])
        ze.command_list_close(inner)
        self.commands = rig.capturing()
        ze.command_list_immediate_append_command_lists_exp(self.commands, [inner])
        self.executable = rig.instantiate(self.commands)
        self.remove = {
            "free": lambda: ze.mem_free(rig.context, buffer),
            "kernel": lambda: ze.kernel_destroy(kernel),
            "list": lambda: ze.command_list_destroy(inner),
            "reset": lambda: ze.command_list_reset(inner),
            "executable": lambda: ze.executable_graph_destroy(self.executable),
        }


@pytest.mark.parametrize(
    ("part", "rule", "phrase"),
    [
        ("free", "ZE-MEM-ACCESS", "shared[0], which is freed"),
        ("kernel", "ZE-HANDLE-STALE", "destroyed ze_kernel[0]"),
        ("list", "ZE-HANDLE-STALE", "a destroyed list"),
        ("reset", "ZE-LIST-RESET-IN-USE", "reset since its capture"),
    ],
)
def test_a_replay_needs_what_was_captured(rig, twin, part, rule, phrase):
    parts = Parts(rig)
    steps = [parts.remove[part], lambda: rig.replay(parts.commands, parts.executable)]
    for step in reversed(steps) if twin.right else steps:
        step()
    twin.expect(rule, "zeCommandListAppendGraphExt", phrase)


@pytest.mark.parametrize(
    ("part", "rule"),
    [
        ("free", "ZE-MEM-FREE-IN-USE"),
        ("list", "ZE-LIST-DESTROY-IN-USE"),
        ("executable", "ZE-GRAPH-DESTROY-IN-USE"),
    ],
)
def test_and_needs_it_until_the_host_has_seen_it_end(rig, twin, part, rule):
    parts = Parts(rig)
    rig.ze.command_list_append_graph(parts.commands, parts.executable)
    if twin.right:
        rig.ze.command_list_host_synchronize(parts.commands)
    parts.remove[part]()
    twin.expect(rule, "may still need it", "appended by zeCommandListAppendGraphExt")


@pytest.mark.parametrize("kind", ["graph", "command_list"])
def test_a_capture_needs_its_graph_and_its_list(rig, twin, kind):
    commands, event = capture_a_signal(rig)
    graph = rig.ze.command_list_get_graph(commands)
    if twin.right:
        rig.ze.command_list_end_graph_capture(commands)
    getattr(rig.ze, f"{kind}_destroy")(graph if kind == "graph" else commands)
    assert rig.ze.event_host_synchronize(event) is SUCCESS
    twin.expect(f"ZE-{'GRAPH' if kind == 'graph' else 'LIST'}-DESTROY-IN-USE", "began to capture")


def test_a_graph_should_outlive_its_instances(rig, twin):
    executable = rig.instantiate(rig.capturing())
    if twin.right:
        rig.ze.executable_graph_destroy(executable)
    rig.ze.graph_destroy(executable.graph)
    twin.expect("ZE-GRAPH-DESTROY-IN-USE", "ze_executable_graph[0]", severity="warning")


def test_graphs_can_leak(rig, twin):
    executable = rig.instantiate(rig.capturing())
    if twin.right:
        rig.ze.executable_graph_destroy(executable)
        rig.ze.graph_destroy(executable.graph)
    rig.machine.finish()
    leaked = [f for f in rig.findings if "graph[" in f.message]
    assert [f.message.partition(",")[0] for f in leaked] == ["ze_executable_graph[0]"] * (
        not twin.right
    )
    assert all("ze_graph[0]" in " ".join(f.details) for f in leaked), leaked
