"""What the program holds: names, references, stale handles and leaks."""

import pytest
from contract_rig import Rig
from finding_rig import each_twin, tells
from ur_rig import ADD_ONE, SIZE, refused

from adapter import UrError


@pytest.fixture
def rig():
    return Rig()


def marker(rig, queue):
    return rig.ur.enqueue_events_wait(queue, event=True)


@pytest.mark.parametrize("checks", [True, False])
def test_a_released_handle_is_refused_with_or_without_checks(checks):
    rig = Rig(checks=checks)
    queue = rig.queue()
    first, second = marker(rig, queue), marker(rig, queue)
    rig.ur.event_retain(second)
    rig.release(second, second)
    with pytest.raises(UrError) as caught:
        rig.ur.enqueue_events_wait(queue, [first, second])
    reason = "urEnqueueEventsWait(queue[0]) was given event[1], which the program no longer holds"
    assert (caught.value.result.name, caught.value.reason) == ("INVALID_EVENT", reason)
    tells(
        rig.machine,
        """
        error UR-USE-AFTER-RELEASE, blame program, about event[1], queue[0]
        urEnqueueEventsWait(queue[0]) was given event[1], which the program no longer holds
        The history of event[1]:
        [made]   made by urEnqueueEventsWait(queue[0]) at HERE
        [retained]   retained by urEventRetain(event[1]) at HERE
        [released]   released by urEventRelease(event[1]) at HERE
        [released]   released by urEventRelease(event[1]) at HERE
        [destroyed]   destroyed by urEventRelease(event[1]) at HERE
        """,
        unless=not checks,
    )


@pytest.mark.parametrize("last", ["retained", "released"])
def test_a_history_keeps_the_making_and_the_last_twelve_steps(last):
    rig = Rig("v1")
    event = rig.work(rig.queue(), event=True)
    rig.ur.event_wait([event])
    for _ in range(20):
        rig.ur.event_retain(event)
    if last == "released":
        rig.release(*[event] * 3)
    native, queue = rig.ur.event_get_native_handle(event), rig.queue()
    queue.flush = lambda: rig.ze.event_host_reset(native)
    rig.ur.queue_flush(queue)
    (finding,) = rig.machine.findings
    assert [side.role for side in finding.sides] == ["made"] + ["retained"] * 9 + [last] * 3


def test_the_growth_check_is_told_how_many_events_and_queues_are_held(rig):
    def held():
        return rig.machine.holdings.events, rig.machine.holdings.queues

    queues = [rig.queue() for _ in range(3)]
    events = [marker(rig, queues[0]) for _ in range(4)]
    rig.ur.event_retain(events[0])
    assert held() == (4, 3)
    rig.release(*events[:2])
    rig.ur.mem_release(rig.ur.mem_buffer_create(rig.context, 8))
    assert held() == (3, 3)
    rig.ur.queue_release(queues[2])
    assert held() == (3, 2)


def test_a_graph_is_destroyed_once_however_often_it_is_handed_out(rig):
    rig.ur.queue_begin_graph_capture_exp(queue := rig.queue())
    graph = rig.ur.queue_get_graph_exp(queue)
    assert rig.ur.queue_end_graph_capture_exp(queue) is graph
    rig.ur.graph_destroy_exp(graph)
    rig.finish()
    assert rig.rules == []


@pytest.mark.parametrize("checks", [True, False])
@pytest.mark.parametrize("wrong", ["inside", "another context", "freed"])
def test_only_the_start_of_live_usm_of_the_same_context_is_freed(wrong, checks):
    rig = Rig(checks=checks)
    context, memory = rig.context, rig.usm("host", SIZE)
    if wrong == "freed":
        rig.ur.usm_free(context, memory)
    elif wrong == "inside":
        memory += 8
    else:
        context = rig.ur.context_create(rig.devices)
    with pytest.raises(UrError) as caught:
        rig.ur.usm_free(context, memory)
    assert caught.value.result.name == "INVALID_MEM_OBJECT"
    assert caught.value.reason == f"{memory} is not the start of live USM of {context}"


def test_memory_whose_ordered_free_fails_is_still_the_programs():
    rig = Rig(faults=["out-of-host-memory:1:zeCommandListAppendWaitOnEvents"])
    queue = rig.queue()
    memory, event = rig.ur.enqueue_usm_device_alloc_exp(queue, SIZE, event=True)
    with refused("OUT_OF_HOST_MEMORY"):
        rig.ur.enqueue_usm_free_exp(queue, memory, wait=[event])
    assert rig.ur.holds_usm(memory)
    rig.ur.enqueue_usm_free_exp(queue, memory)
    with refused("INVALID_MEM_OBJECT"):
        rig.ur.enqueue_usm_free_exp(queue, memory)
    assert not rig.ur.holds_usm(memory)


def test_each_kind_of_leak_has_its_verb(rig):
    queue = rig.queue()
    rig.ur.usm_host_alloc(rig.context, SIZE)
    marker(rig, queue), marker(rig, queue)
    rig.ur.queue_begin_graph_capture_exp(queue)
    graph = rig.ur.queue_end_graph_capture_exp(queue)
    rig.ur.graph_instantiate_graph_exp(graph)
    rig.ur.queue_create(rig.context, rig.device)
    rig.finish()
    assert rig.counts == [("UR-LEAK", 2)] + [("UR-LEAK", 1)] * 4
    assert rig.messages == [
        "event[0], made by urEnqueueEventsWait(queue[0]), was never released",
        "graph[0], made by urQueueEndGraphCaptureExp(queue[0]), was never destroyed",
        "executable_graph[0], made by urGraphInstantiateGraphExp(graph[0]), was never destroyed",
        "queue[1], made by urQueueCreate(context[0]), was never released",
        "host[0], made by urUSMHostAlloc(context[0]), was never freed",
    ]


def test_an_event_and_memory_from_one_call_are_two_leaks(rig):
    rig.ur.enqueue_usm_device_alloc_exp(rig.queue(), SIZE, event=True)
    rig.finish()
    assert rig.counts == [("UR-LEAK", 1)] * 2


def test_a_context_that_is_kept_lists_the_code_and_queues_under_it(rig):
    rig.queue(), rig.queue()
    program = rig.ur.program_create_with_il(rig.context, [ADD_ONE])
    rig.ur.program_build(rig.context, program)
    rig.ur.kernel_create(program, ADD_ONE.name)
    rig.ur.finish()
    tells(
        rig.machine,
        """
        warning UR-CONTEXT-KEPT, blame program, about context[0], device[0]
        context[0] was never released
        Still held under it: queue x2, program x1, kernel x1.
        """,
    )


def test_under_sycl_that_is_the_runtimes_doing(rig):
    assert rig.context.held
    rig.ur.finish(under_sycl=True)
    tells(
        rig.machine,
        """
        warning UR-CONTEXT-KEPT, blame runtime, about context[0], device[0]
        context[0] was never released
        """,
    )


@pytest.mark.parametrize(
    ("under_sycl", "events", "leaked"), [(True, 2, 0), (True, 3, 3), (False, 1, 1)]
)
def test_a_kept_queue_of_sycl_may_hold_two_events(rig, under_sycl, events, leaked):
    queue, other = rig.queue(), rig.queue()
    for each in [queue] * events + [other] * under_sycl:
        marker(rig, each)
    rig.ur.finish(under_sycl)
    assert rig.counts == [("UR-LEAK", leaked)] * bool(leaked) + [("UR-CONTEXT-KEPT", 1)]


@each_twin
def test_but_no_memory_and_no_event_of_a_released_queue_or_of_none(rig, right):
    queue, released = rig.queue(), rig.queue()
    marker(rig, queue), marker(rig, queue)
    if not right:
        marker(rig, released)
        rig.ur.enqueue_usm_device_alloc_exp(queue, SIZE)
    rig.ur.queue_release(released)
    rig.ur.finish(under_sycl=True)
    assert rig.counts == [("UR-LEAK", 1)] * (0 if right else 2) + [("UR-CONTEXT-KEPT", 1)]


def test_a_command_buffer_may_be_released_with_nothing_recorded(rig):
    rig.ur.command_buffer_release_exp(rig.ur.command_buffer_create_exp(rig.context, rig.device))
    assert rig.counts == []
