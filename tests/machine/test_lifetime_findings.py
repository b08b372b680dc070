"""All that a finding on an object's lifetime tells, and the edges of those rules."""

import pytest
from finding_rig import each_twin, tells
from ze_rig import ADD, MS, Rig, refused

from l0sim import Holdings, KernelCode, ZeResult


@pytest.fixture
def rig():
    return Rig("lazy")


def test_each_object_that_running_work_needs_is_named_with_that_work(rig):
    ze, queue, commands = rig.ze, rig.queue(), rig.regular()
    fence, event, buffer = ze.fence_create(queue), rig.event(), rig.buffer()
    rig.fill(commands, buffer, signal=event)
    rig.submit(commands, queue, fence)
    ze.event_destroy(event)
    ze.mem_free(rig.context, buffer)
    ze.command_list_destroy(commands)
    ze.fence_destroy(fence)
    ze.command_queue_destroy(queue)
    tells(
        rig.machine,
        """
        error ZE-EVENT-DESTROY-IN-USE, blame program, about ze_event[0]
        zeEventDestroy destroyed ze_event[0] while the fill in list[0] may still need it
        The fill in list[0] is running.
        [appended] It was appended by zeCommandListAppendMemoryFill(list[0]) at HERE.
        error ZE-MEM-FREE-IN-USE, blame program, about shared[0], ze_context[0]
        zeMemFree freed shared[0] while the fill in list[0] may still need it
        The fill in list[0] is running.
        [appended] It was appended by zeCommandListAppendMemoryFill(list[0]) at HERE.
        error ZE-LIST-DESTROY-IN-USE, blame program, about list[0]
        zeCommandListDestroy destroyed list[0] while the fill in list[0] may still need it
        The fill in list[0] is running.
        [appended] It was appended by zeCommandListAppendMemoryFill(list[0]) at HERE.
        error ZE-FENCE-IN-USE, blame program, about fence[0]
        zeFenceDestroy destroyed fence[0] while the fill in list[0] may still need it
        The fill in list[0] is running.
        [appended] It was appended by zeCommandListAppendMemoryFill(list[0]) at HERE.
        error ZE-QUEUE-DESTROY-IN-USE, blame program, about ze_queue[0]
        zeCommandQueueDestroy destroyed ze_queue[0] while the fill in list[0] may still need it
        The fill in list[0] is running.
        [appended] It was appended by zeCommandListAppendMemoryFill(list[0]) at HERE.
        """,
    )


def test_so_is_each_that_is_reset_under_work_that_has_yet_to_start(rig):
    ze, queue, commands = rig.ze, rig.queue(), rig.regular()
    fence, (gate, event) = ze.fence_create(queue), rig.events(2)
    rig.fill(commands, rig.buffer(), signal=event, wait=[gate])
    rig.submit(commands, queue, fence)
    ze.event_host_reset(event)
    ze.command_list_reset(commands)
    ze.fence_reset(fence)
    tells(
        rig.machine,
        """
        error ZE-EVENT-RESET-IN-USE, blame program, about ze_event[1]
        zeEventHostReset reset ze_event[1] while the fill in list[0] may still need it
        The fill in list[0] has yet to start.
        [appended] It was appended by zeCommandListAppendMemoryFill(list[0]) at HERE.
        error ZE-LIST-RESET-IN-USE, blame program, about list[0]
        zeCommandListReset reset list[0] while the fill in list[0] may still need it
        The fill in list[0] has yet to start.
        [appended] It was appended by zeCommandListAppendMemoryFill(list[0]) at HERE.
        error ZE-FENCE-IN-USE, blame program, about fence[0]
        zeFenceReset reset fence[0] while the fill in list[0] may still need it
        The fill in list[0] has yet to start.
        [appended] It was appended by zeCommandListAppendMemoryFill(list[0]) at HERE.
        """,
    )


@each_twin
def test_a_list_runs_again_after_work_that_ended_by_luck(right):
    rig = Rig("eager")
    commands = rig.regular()
    rig.ze.command_list_append_barrier(commands)
    queue = rig.submit(commands)
    if right:
        rig.ze.command_queue_synchronize(queue)
    rig.submit(commands, queue)
    tells(
        rig.machine,
        """
        error ZE-LIST-EXEC-IN-FLIGHT, blame program, about list[0], ze_queue[0]
        zeCommandQueueExecuteCommandLists ran again list[0] while the barrier in list[0] may still
            need it
        The barrier in list[0] had ended by luck: nothing that the host waited for is ordered after
            it.
        [appended] It was appended by zeCommandListAppendBarrier(list[0]) at HERE.
        """,
        unless=right,
    )


def test_a_call_of_an_adapter_is_told_with_the_programs_call_above_it(rig):
    commands, buffer, event = rig.immediate(), rig.buffer(), rig.event()
    rig.act_as_an_adapter(Holdings())
    rig.fill(commands, buffer, signal=event)
    rig.ze.event_destroy(event)
    rig.ze.mem_free(rig.context, buffer)
    assert [finding.message.partition(" while")[0] for finding in rig.findings] == [
        "zeEventDestroy, under urEnqueueUSMFill(), destroyed ze_event[0]",
        "zeMemFree, under urEnqueueUSMFill(), freed shared[0]",
    ]
    assert [finding.objects[0] for finding in rig.findings] == ["ze_event[0]", "shared[0]"]


def test_two_driver_functions_that_break_one_rule_under_one_call_are_two_findings(rig):
    commands, queue = rig.regular(), rig.queue()
    fence = rig.ze.fence_create(queue)
    rig.fill(commands, rig.buffer())
    rig.submit(commands, queue, fence)
    rig.act_as_an_adapter(Holdings())
    rig.ze.fence_reset(fence)
    rig.ze.command_queue_synchronize(queue)
    rig.submit(commands, queue, fence)
    rig.ze.fence_destroy(fence)
    assert [(f.rule, f.count) for f in rig.findings] == [("ZE-FENCE-IN-USE", 1)] * 2


def test_a_parent_names_its_oldest_child_and_counts_the_rest(rig):
    pool, queue = rig.pool(2), rig.queue()
    rig.ze.event_create(pool, 0)
    rig.ze.event_create(pool, 1)
    rig.ze.fence_create(queue)
    rig.ze.event_pool_destroy(pool)
    rig.ze.command_queue_destroy(queue)
    tells(
        rig.machine,
        """
        error ZE-POOL-DESTROY-LIVE, blame program, about event_pool[0], ze_event[0]
        zeEventPoolDestroy destroyed event_pool[0] while ze_event[0] and 1 more are still alive in
            it
        [made] ze_event[0] was made by zeEventCreate(event_pool[0]) at HERE.
        error ZE-QUEUE-DESTROY-IN-USE, blame program, about ze_queue[0], fence[0]
        zeCommandQueueDestroy destroyed ze_queue[0] while fence[0] is still alive in it
        [made] fence[0] was made by zeFenceCreate(ze_queue[0]) at HERE.
        """,
    )


@each_twin
def test_a_context_answers_only_for_its_own_objects(rig, right):
    other = rig.ze.context_create()
    rig.ze.mem_alloc_host(other if right else rig.context, 8)
    rig.ze.event_pool_create(other, 1)
    rig.ze.context_destroy(rig.context)
    tells(
        rig.machine,
        """
        error ZE-CONTEXT-CHILDREN, blame program, about ze_context[0], host[0]
        zeContextDestroy destroyed ze_context[0] while host[0] is still alive in it
        [made] host[0] was made by zeMemAllocHost(ze_context[0]) at HERE.
        """,
        unless=right,
    )


@each_twin
def test_a_list_that_holds_what_is_gone(rig, right):
    commands, event, buffer = rig.regular(), rig.event(), rig.buffer()
    rig.fill(commands, buffer + 8, signal=event, size=8)
    if not right:
        rig.ze.event_destroy(event)
        rig.ze.mem_free(rig.context, buffer)
    rig.run(commands)
    tells(
        rig.machine,
        """
        error ZE-HANDLE-STALE, blame program, about ze_event[0], ze_queue[0]
        zeCommandQueueExecuteCommandLists ran the fill in list[0], which uses the destroyed
            ze_event[0]
        [destroyed] It was destroyed by zeEventDestroy(ze_event[0]) at HERE.
        error ZE-MEM-ACCESS, blame program, about shared[0]+8, ze_queue[0]
        zeCommandQueueExecuteCommandLists ran the fill in list[0], which touches shared[0], which is
            freed
        [appended] It was appended by zeCommandListAppendMemoryFill(list[0]) at HERE.
        """,
        unless=right,
    )


def forked_capture(rig):
    root, fork, event = rig.capturing(), rig.immediate(in_order=True), rig.graph_event()
    rig.ze.command_list_append_signal_event(root, event)
    rig.ze.command_list_append_wait_on_events(fork, [event])
    return root, fork


def test_a_graph_that_is_destroyed_in_its_capture_names_the_list_that_began_it(rig):
    root, _ = forked_capture(rig)
    rig.ze.graph_destroy(rig.ze.command_list_get_graph(root))
    tells(
        rig.machine,
        """
        error ZE-GRAPH-DESTROY-IN-USE, blame program, about ze_graph[0]
        zeGraphDestroyExt destroyed ze_graph[0] while it is being captured
        [captured] list[0] began to capture ze_graph[0] in
            zeCommandListBeginGraphCaptureExt(list[0]) at HERE.
        """,
    )


def test_a_fork_that_is_destroyed_in_its_capture_names_the_wait_that_forked_it(rig):
    _, fork = forked_capture(rig)
    rig.ze.command_list_destroy(fork)
    tells(
        rig.machine,
        """
        error ZE-LIST-DESTROY-IN-USE, blame program, about list[1]
        zeCommandListDestroy destroyed list[1] while it is capturing
        [captured] list[1] was forked into ze_graph[0] in zeCommandListAppendWaitOnEvents(list[1])
            at HERE.
        """,
    )


def test_a_graph_that_never_captured_may_be_destroyed(rig):
    rig.ze.graph_destroy(rig.ze.graph_create(rig.context))
    assert rig.findings == []


def test_a_graph_may_be_destroyed_in_a_capture_that_a_lost_device_cannot_end():
    rig = Rig(faults=["device-lost:1:zeCommandListAppendBarrier"])
    graph = rig.ze.command_list_get_graph(rig.capturing())
    refused(ZeResult.DEVICE_LOST, rig.ze.command_list_append_barrier, rig.immediate())
    rig.ze.graph_destroy(graph)
    assert rig.findings == []


def test_a_graph_and_its_instance_are_destroyed_during_a_replay(rig):
    commands = rig.capturing()
    rig.fill(commands, rig.buffer())
    graph = rig.ze.command_list_end_graph_capture(commands)
    executable = rig.ze.graph_instantiate(graph)
    rig.ze.command_list_append_graph(commands, executable)
    rig.ze.graph_destroy(graph)
    rig.ze.executable_graph_destroy(executable)
    tells(
        rig.machine,
        """
        warning ZE-GRAPH-DESTROY-IN-USE, blame program, about ze_graph[0], ze_executable_graph[0]
        zeGraphDestroyExt destroyed ze_graph[0] while ze_executable_graph[0] is still alive in it
        [made] ze_executable_graph[0] was made by zeGraphInstantiateExt(ze_graph[0]) at HERE.
        error ZE-GRAPH-DESTROY-IN-USE, blame program, about ze_executable_graph[0]
        zeExecutableGraphDestroyExt destroyed ze_executable_graph[0] while the fill in list[0] may
            still need it
        The fill in list[0] has yet to start.
        [appended] It was appended by zeCommandListAppendGraphExt(list[0]) at HERE.
        """,
    )


def test_a_replay_of_lists_that_have_changed_since_their_capture(rig):
    commands, lists = rig.capturing(), [rig.regular() for _ in range(3)]
    for inner in lists:
        rig.launch(inner, ADD, rig.buffer(), 1)
        rig.ze.command_list_close(inner)
    rig.ze.command_list_immediate_append_command_lists_exp(commands, lists)
    executable = rig.instantiate(commands)
    rig.ze.command_list_destroy(lists[1])
    rig.ze.command_list_reset(lists[2])
    rig.replay(commands, executable)
    tells(
        rig.machine,
        """
        error ZE-HANDLE-STALE, blame program, about ze_executable_graph[0], list[2], list[0]
        zeCommandListAppendGraphExt ran ze_executable_graph[0], which holds list[2], a destroyed
            list
        [destroyed] It was destroyed by zeCommandListDestroy(list[2]) at HERE.
        error ZE-LIST-RESET-IN-USE, blame program, about ze_executable_graph[0], list[3], list[0]
        zeCommandListAppendGraphExt ran ze_executable_graph[0], which holds list[3], a list reset
            since its capture
        """,
    )


def test_a_counter_may_be_destroyed_in_use_and_an_implicit_one_draws_a_warning(rig):
    commands, counter, event = rig.immediate(in_order=True), rig.counter(), rig.event()
    rig.fill(commands, rig.buffer(), signal=counter)
    rig.fill(commands, rig.buffer(), signal=event)
    rig.ze.event_destroy(counter)
    assert rig.findings == []
    rig.ze.event_destroy(event)
    rig.found("ZE-EVENT-DESTROY-IN-USE", "ze_event[1]", severity="warning")


@each_twin
def test_a_reset_under_a_waiter_matters_only_if_there_is_a_signal_to_clear(rig, right):
    event = rig.event()
    rig.ze.command_list_append_wait_on_events(rig.immediate(), [event])
    if not right:
        rig.ze.event_host_signal(event)
    rig.ze.event_host_reset(event)
    assert [f.rule for f in rig.findings] == ["ZE-EVENT-RESET-IN-USE"] * (not right)


def signalling_list(rig, event):
    commands = rig.regular()
    rig.ze.command_list_append_signal_event(commands, event)
    return commands


@each_twin
def test_a_list_may_renew_its_own_signal_until_the_host_has_looked_at_it(rig, right):
    commands = signalling_list(rig, event := rig.event())
    rig.run(commands)
    if not right:
        rig.ze.event_host_synchronize(event)
    rig.run(commands)
    tells(
        rig.machine,
        """
        warning ZE-EVENT-REUSE-NO-RESET, blame program, about ze_event[0], list[0]
        the signal in list[0] signalled ze_event[0], which was not reset since its last signal
        Whoever waits for it passes on the earlier signal.
        """,
        unless=right,
    )


@pytest.mark.parametrize("between", ["a waiter", "another list", "the host's signal"])
def test_or_until_something_else_has_used_the_event(rig, between):
    commands = signalling_list(rig, event := rig.event())
    if between == "the host's signal":
        rig.ze.event_host_signal(event)
    else:
        rig.run(signalling_list(rig, event) if between == "another list" else commands)
    if between == "a waiter":
        rig.ze.command_list_append_wait_on_events(rig.immediate(), [event])
    rig.run(commands)
    rig.found("ZE-EVENT-REUSE-NO-RESET", severity="warning")


def reset_on(rig, commands, event):
    rig.ze.command_list_append_event_reset(commands, event)
    rig.ze.command_list_host_synchronize(commands)


@each_twin
def test_an_appended_reset_follows_a_wait_that_has_passed(right):
    rig = Rig("eager")
    waiter, event = rig.immediate(), rig.event()
    rig.run(signalling_list(rig, event))
    rig.fill(waiter, rig.buffer(), wait=[event])
    reset_on(rig, waiter if right else rig.immediate(), event)
    tells(
        rig.machine,
        """
        error ZE-EVENT-RESET-IN-USE, blame program, about ze_event[0], list[2]
        the reset in list[2] of ze_event[0] is not ordered after the fill in list[0], which uses it
        [appended] It was appended by zeCommandListAppendMemoryFill(list[0]) at HERE.
        """,
        unless=right,
    )


@each_twin
def test_an_appended_reset_follows_a_signaller_that_is_still_running(right):
    rig = Rig()
    commands, event = rig.immediate(), rig.event()
    rig.launch(commands, KernelCode("slow", duration_ns=MS), signal=event)
    if right:
        rig.ze.command_list_append_barrier(commands)
    reset_on(rig, commands, event)
    assert [f.rule for f in rig.findings] == ["ZE-EVENT-RESET-IN-USE"] * (not right)


def test_a_wait_that_has_yet_to_pass_is_for_the_signal_after_the_reset(rig):
    waiter, resetter, event, buffer = rig.immediate(), rig.immediate(), rig.event(), rig.buffer()
    rig.fill(waiter, buffer, 3, wait=[event])
    reset_on(rig, resetter, event)
    rig.ze.event_host_signal(event)
    assert rig.findings == []
    rig.ze.event_destroy(event)
    rig.found("ZE-EVENT-DESTROY-IN-USE", "the fill in list[0] may still need it")


@each_twin
def test_after_an_appended_reset_the_event_waits_only_for_that(right):
    rig = Rig("eager")
    commands, event = rig.immediate(), rig.event()
    rig.ze.command_list_append_barrier(commands, event)
    rig.ze.command_list_append_event_reset(commands, event)
    if right:
        rig.ze.command_list_host_synchronize(commands)
    rig.ze.event_destroy(event)
    tells(
        rig.machine,
        """
        error ZE-EVENT-DESTROY-IN-USE, blame program, about ze_event[0]
        zeEventDestroy destroyed ze_event[0] while the reset in list[0] may still need it
        The reset in list[0] had ended by luck: nothing that the host waited for is ordered after
            it.
        [appended] It was appended by zeCommandListAppendEventReset(list[0]) at HERE.
        """,
        unless=right,
    )


def test_peaks_are_told_by_the_names_that_reports_hold(rig):
    rig.ze.mem_free(rig.context, rig.buffer())
    rig.buffer(), rig.buffer(), rig.event(), rig.kernel(ADD), rig.regular()
    rig.ze.fence_create(rig.queue())
    singles = "command_list command_queue context event event_pool fence kernel module"
    assert rig.machine.peak_live == {"allocation": 2} | dict.fromkeys(singles.split(), 1)
