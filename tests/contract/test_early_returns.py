"""A wait, a query or a blocking call that says too early that work is done."""

import pytest
from contract_rig import WAIT, Rig, succeeds
from finding_rig import each_twin, tells
from ur_rig import BATCHED, OUT_OF_ORDER, SIZE, refused

from adapter import EventInfo, QueueInfo
from l0sim import KernelCode

EARLY = "UR-WAIT-RETURNED-EARLY"


@pytest.fixture
def rig():
    return Rig()


@each_twin
def test_a_blocking_copy(rig, right):
    queue, source, destination = rig.queue(), rig.host.malloc(SIZE), rig.host.malloc(2 * SIZE)
    with rig.impatient(unless=right):
        rig.copy(queue, destination + 8, source, blocking=True)
    tells(
        rig.machine,
        """
        error UR-BLOCKING-RETURNED-EARLY, blame adapter, about list[0], pageable[1], queue[0]
        urEnqueueUSMMemcpy(queue[0], blocking) returned before its copy had run
        The copy in list[0] is running.
        The host may now read 64 bytes of pageable[1]+8 that the device has yet to write.
        """,
        unless=right,
    )


@each_twin
def test_a_wait_for_work_that_has_ended_by_luck(right):
    rig = Rig(schedule="eager")
    event = rig.fill(rig.queue(), rig.host.malloc(SIZE), event=True)
    with rig.impatient(unless=right):
        rig.ur.event_wait([event])
    tells(
        rig.machine,
        """
        error UR-WAIT-RETURNED-EARLY, blame adapter, about list[0], pageable[0], event[0]
        urEventWait(event[0]) returned before the fill of urEnqueueUSMFill(queue[0]) at HERE was
            known to have run
        [enqueued urEnqueueUSMFill] The fill in list[0] had ended by luck: nothing that the host
            waited for is ordered after it.
        The host may now read 64 bytes of pageable[0] that the device need not have written.
        """,
        unless=right,
    )


@each_twin
def test_a_finish_and_the_two_queries(rig, right):
    first, second, third = (rig.queue() for _ in range(3))
    events = [
        rig.fill(queue, rig.host.malloc(SIZE), event=True) for queue in (first, second, third)
    ]
    with rig.impatient(unless=right):
        rig.ur.queue_finish(first)
        assert rig.is_complete(events[1]) != right
        assert rig.ur.queue_get_info(third, QueueInfo.EMPTY) != right
    tells(
        rig.machine,
        """
        error UR-WAIT-RETURNED-EARLY, blame adapter, about list[0], pageable[0], queue[0]
        urQueueFinish(queue[0]) returned before the fill of urEnqueueUSMFill(queue[0]) at HERE had
            run
        [enqueued urEnqueueUSMFill] The fill in list[0] is running.
        The host may now read 64 bytes of pageable[0] that the device has yet to write.
        error UR-COMPLETE-TOO-EARLY, blame adapter, about list[1], pageable[1], event[1]
        urEventGetInfo(event[1]) said COMPLETE before the fill of urEnqueueUSMFill(queue[1]) at HERE
            had run
        [enqueued urEnqueueUSMFill] The fill in list[1] is running.
        The host may now read 64 bytes of pageable[1] that the device has yet to write.
        error UR-COMPLETE-TOO-EARLY, blame adapter, about list[2], pageable[2], queue[2]
        urQueueGetInfo(queue[2]) said EMPTY before the fill of urEnqueueUSMFill(queue[2]) at HERE
            had run
        [enqueued urEnqueueUSMFill] The fill in list[2] is running.
        The host may now read 64 bytes of pageable[2] that the device has yet to write.
        """,
        unless=right,
    )


def test_no_other_query_says_that_work_is_done(rig):
    queue = rig.queue(OUT_OF_ORDER)
    event = rig.work(queue, event=True)
    assert rig.ur.queue_get_info(queue, QueueInfo.REFERENCE_COUNT)
    assert rig.ur.event_get_info(event, EventInfo.CONTEXT) is rig.context
    assert rig.rules == []


@pytest.mark.parametrize(("writes", "lines"), [((), 1), ((0, 1), 2)])
def test_the_consequence_is_told_of_the_first_range_that_the_work_writes(rig, writes, lines):
    queue, code = rig.queue(), KernelCode("k", reads=(0, 1), writes=writes)
    rig.ur.enqueue_kernel_launch(queue, rig.kernel(code, [rig.usm("host", 8) for _ in range(2)]))
    with rig.impatient():
        rig.ur.queue_finish(queue)
    (finding,) = rig.machine.findings
    assert len(finding.details) == lines


def test_work_that_was_lost_with_the_device_is_not_done():
    rig = Rig(faults=["device-lost:1:zeEventHostSynchronize"])
    event = rig.work(rig.queue(), event=True)
    with refused("DEVICE_LOST"):
        rig.ur.event_wait([event])
    with rig.impatient():
        rig.ur.event_wait([event])
    (finding,) = rig.machine.findings
    assert finding.details[0] == "The fill in list[0] was lost with the device."


def test_work_is_judged_once(rig):
    queue = rig.queue()
    first = rig.work(queue, event=True)
    with rig.impatient():
        rig.ur.event_wait([first])
        rig.ur.event_wait([first])
        rig.ur.event_wait([rig.ur.enqueue_events_wait(queue, [first], event=True)])
    assert rig.counts == [(EARLY, 1)]


def test_of_several_commands_the_finding_names_the_newest(rig):
    queue = rig.queue()
    rig.work(queue)
    rig.copy(queue, rig.host.malloc(SIZE), rig.host.malloc(SIZE))
    with rig.impatient():
        rig.ur.queue_finish(queue)
    assert "before the copy of" in rig.messages[0]


@each_twin
def test_a_wait_covers_what_its_command_waits_for(rig, right):
    first = rig.work(rig.queue(), event=True)
    with rig.faulty(WAIT, succeeds, unless=right):
        marker = rig.ur.enqueue_events_wait(rig.queue(), [first], event=True)
    rig.ur.event_wait([marker])
    assert rig.rules == [EARLY] * (not right)


@pytest.mark.parametrize("marker", ["enqueue_events_wait", "enqueue_events_wait_with_barrier"])
@pytest.mark.parametrize("listed", [False, True])
def test_a_marker_with_no_wait_list_covers_its_out_of_order_queue(rig, marker, listed):
    queue = rig.queue(OUT_OF_ORDER)
    first = rig.work(queue, event=True)
    rig.copy(queue, rig.host.malloc(SIZE), rig.host.malloc(SIZE))
    event = getattr(rig.ur, marker)(queue, [first] * listed, event=True)
    calls = [call.function for call in rig.ur.unfinished(event)]
    assert calls == ["urEnqueueUSMMemcpy"] * (not listed) + ["urEnqueueUSMFill"]


def test_what_is_unfinished_is_listed_once_and_newest_first(rig):
    queue, other = rig.queue(), rig.queue()
    rig.settle(rig.work(queue, event=True))
    root = rig.work(queue, event=True)
    side = rig.copy(other, rig.host.malloc(SIZE), rig.host.malloc(SIZE), wait=[root], event=True)
    rig.ur.enqueue_host_task_exp(other, print, wait=[side])
    assert [call.function for call in rig.ur.unfinished(other)] == [
        "urEnqueueHostTaskExp",
        "urEnqueueUSMMemcpy",
        "urEnqueueUSMFill",
    ]
    assert [call.function for call in rig.ur.unfinished(root)] == ["urEnqueueUSMFill"]


@pytest.mark.parametrize("forgotten", ["work", "a marker behind work"])
def test_a_long_out_of_order_queue_keeps_all_that_the_host_has_not_seen(rig, forgotten):
    queue, ze = rig.queue(OUT_OF_ORDER), rig.ze
    if forgotten == "work":
        rig.work(queue)
    else:
        rig.ur.enqueue_events_wait(queue, [rig.work(rig.queue(), event=True)])
    for turn in range(1, 40):
        if turn % 4:
            ze.event_host_synchronize(rig.ur.event_get_native_handle(rig.work(queue, event=True)))
        else:
            rig.ur.queue_get_native_handle(queue)  # This skips the list that has the first.
    assert len(rig.ur.unfinished(queue)) == 1


@each_twin
def test_a_batch_that_a_wait_leaves_open(rig, right):
    queue = rig.queue(BATCHED)
    rig.work(queue)
    if not right:
        queue.finish = lambda: None
    rig.ur.queue_finish(queue)
    assert [f.details[0] for f in rig.machine.findings] == [
        "The fill is in list[0], which is still open and was never submitted."
    ] * (not right)


def test_a_command_of_another_thread_that_returns_first_is_not_lost_sight_of(rig):
    queue, slow = rig.queue(), rig.host.malloc(SIZE)
    enqueue = queue.enqueue

    def overtaken(*arguments):
        del queue.enqueue
        made = enqueue(*arguments)
        rig.host.join(rig.host.spawn(rig.copy, queue, rig.host.malloc(SIZE), rig.host.malloc(SIZE)))
        return made

    rig.ur.enqueue_host_task_exp(queue, print)
    queue.enqueue = overtaken
    event = rig.fill(queue, slow, event=True)
    assert sorted(call.function for call in rig.ur.unfinished(queue)) == [
        "urEnqueueHostTaskExp",
        "urEnqueueUSMFill",
        "urEnqueueUSMMemcpy",
    ]
    assert len(rig.ur.unfinished(event)) == 2


def recorded_fill(rig):
    commands = rig.ur.command_buffer_create_exp(rig.context, rig.device)
    rig.ur.command_buffer_append_usm_fill_exp(commands, rig.usm("host", SIZE), b"*", SIZE)
    rig.ur.command_buffer_finalize_exp(commands)
    return commands


@each_twin
@pytest.mark.parametrize("runs", [1, 2])
def test_an_execution_covers_the_work_in_its_command_buffer(rig, right, runs):
    queue, commands = rig.queue(), recorded_fill(rig)
    rig.work(queue)
    rig.ur.queue_finish(queue)
    events = [rig.ur.enqueue_command_buffer_exp(queue, commands, event=True) for _ in range(runs)]
    with rig.impatient(unless=right):
        rig.ur.event_wait(events[-1:])
    expected = "before the fill of urCommandBufferAppendUSMFillExp"
    assert [expected in message for message in rig.messages] == [True] * (not right)


def test_an_earlier_execution_does_not_answer_for_the_next(rig):
    queue, commands = rig.queue(), recorded_fill(rig)
    first = rig.ur.enqueue_command_buffer_exp(queue, commands, event=True)
    rig.ur.enqueue_command_buffer_exp(queue, commands)
    rig.ur.event_wait([first])
    assert rig.rules == []


def test_a_hint_is_work_to_wait_for_only_if_it_touches_memory(rig):
    queue = rig.queue()
    rig.ur.enqueue_usm_prefetch(queue, rig.usm("shared", SIZE), SIZE)
    assert rig.ur.unfinished(queue) == []
    rig.ur.enqueue_timestamp_recording_exp(queue)
    assert len(rig.ur.unfinished(queue)) == 1
