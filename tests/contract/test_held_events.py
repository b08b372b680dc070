"""While the program holds an event, it and its answers are those of its own command."""

import pytest
from contract_rig import FILL, Rig
from finding_rig import each_twin, tells
from ur_rig import OUT_OF_ORDER, PROFILING

from adapter import EventInfo, ProfilingInfo

START, END = ProfilingInfo.COMMAND_START, ProfilingInfo.COMMAND_END
TICK_NS, WRAP_NS = 80, 80 << 32


def under_a_call(rig, action):
    """Have the adapter do that during a UR call."""
    queue = rig.queue()
    queue.flush = action
    rig.ur.queue_flush(queue)
    del queue.flush


def finished_fill(rig, flags=0):
    event = rig.work(rig.queue(flags), event=True)
    rig.ur.event_wait([event])
    return event, rig.ur.event_get_native_handle(event)


def own_list(rig):
    context = rig.ur.context_get_native_handle(rig.context)
    return rig.ze.command_list_create(context, rig.ur.device_get_native_handle(rig.device))


RECYCLINGS = {
    "reset": lambda rig, native: rig.ze.event_host_reset(native),
    "destroyed": lambda rig, native: rig.ze.event_destroy(native),
    "appended a reset of": lambda rig, native: rig.ze.command_list_append_event_reset(
        own_list(rig), native
    ),
    "gave another command": lambda rig, native: rig.ze.command_list_append_signal_event(
        own_list(rig), native
    ),
}


@pytest.mark.parametrize("verb", RECYCLINGS)
@pytest.mark.parametrize("who", ["the adapter", "the program", "the adapter, after the release"])
def test_the_adapter_leaves_the_driver_event_of_a_held_one_alone(verb, who):
    rig = Rig("v1")
    event, native = finished_fill(rig)
    if who == "the program":
        RECYCLINGS[verb](rig, native)
    else:
        if "release" in who:
            event.hold()
            rig.release(event)
        under_a_call(rig, lambda: RECYCLINGS[verb](rig, native))
    message = f"urQueueFlush(queue[1]) {verb} {native} while the program holds it as event[0]"
    assert rig.messages == [message] * (who == "the adapter")


def test_that_is_told_once_with_the_events_history():
    rig = Rig("v1")
    event, native = finished_fill(rig)
    rig.ur.event_retain(event)
    rig.release(event)
    under_a_call(rig, lambda: [rig.ze.event_host_reset(native) for _ in range(2)])
    tells(
        rig.machine,
        """
        error UR-EVENT-RECYCLED, blame adapter, about event[0], ze_event[0], queue[1]
        urQueueFlush(queue[1]) reset ze_event[0] while the program holds it as event[0]
        The history of event[0]:
        [made]   made by urEnqueueUSMFill(queue[0]) at HERE
        [retained]   retained by urEventRetain(event[0]) at HERE
        [released]   released by urEventRelease(event[0]) at HERE
        """,
    )


@pytest.mark.parametrize(
    ("marker", "listed", "watched"),
    [
        ("enqueue_events_wait_with_barrier", False, True),
        ("enqueue_events_wait", True, True),
        ("enqueue_events_wait", False, False),
    ],
)
def test_a_marker_has_a_signal_of_its_own_unless_the_host_may_do_its_work(marker, listed, watched):
    rig = Rig()
    queue = rig.queue()
    event = getattr(rig.ur, marker)(queue, [rig.work(queue, event=True)] * listed, event=True)
    native = rig.ur.event_get_native_handle(event)
    under_a_call(rig, lambda: rig.ze.event_destroy(native))
    assert rig.rules == ["UR-EVENT-RECYCLED"] * watched


def test_of_work_in_pieces_only_the_last_signal_is_the_events():
    rig = Rig()
    context = rig.ur.context_get_native_handle(rig.context)
    inner = rig.ze.event_create(rig.ze.event_pool_create(context, 1), 0)

    def in_halves(real, commands, memory, pattern, size, signal, wait):
        real(commands, memory, pattern, size // 2, inner)
        real(commands, memory + size // 2, pattern, size // 2, signal)

    with rig.faulty(FILL, in_halves):
        _, native = finished_fill(rig)
    under_a_call(rig, lambda: [rig.ze.event_destroy(each) for each in (inner, native)])
    assert [finding.objects[1] for finding in rig.machine.findings] == [str(native)]


@each_twin
def test_an_events_queue_is_that_of_its_command(right):
    rig = Rig()
    event, other = rig.work(rig.queue(), event=True), rig.queue()
    if not right:
        event.command_queue = lambda: other
    rig.ur.event_get_info(event, EventInfo.COMMAND_QUEUE)
    tells(
        rig.machine,
        """
        error UR-QUERY-WRONG, blame adapter, about queue[0], event[0]
        urEventGetInfo(event[0]) gave queue[1] as the event's queue
        [enqueued urEnqueueUSMFill] Its command was enqueued on queue[0].
        """,
        unless=right,
    )


def test_a_wait_for_an_imported_event_with_no_driver_event_is_not_judged():
    rig = Rig()
    empty = rig.ur.event_create_with_native_handle(None, rig.context)
    rig.work(rig.queue(), wait=[empty])
    assert rig.messages == []


@each_twin
def test_an_imported_event_has_none(right):
    rig = Rig()
    event, other = rig.ur.event_create_with_native_handle(None, rig.context), rig.queue()
    if not right:
        event.command_queue = lambda: other
    rig.ur.event_get_info(event, EventInfo.COMMAND_QUEUE)
    tells(
        rig.machine,
        """
        error UR-QUERY-WRONG, blame adapter, about event[0]
        urEventGetInfo(event[0]) gave queue[0] as the event's queue
        It has none, so that is null.
        """,
        unless=right,
    )


def answer(rig, event, time_ns, info=END):
    event.time_ns = lambda _: time_ns
    assert rig.ur.event_get_profiling_info(event, info) == time_ns


def timed_fill(rig, at_ns):
    """Return a finished fill's event, and when the checks saw its call begin."""
    queue, memory = rig.queue(PROFILING), rig.usm("device", 64)
    rig.host.sleep(at_ns - rig.host.now_ns)
    event = rig.fill(queue, memory, event=True)
    rig.ur.event_wait([event])
    return event, at_ns + rig.machine.profile.costs.adapter_call_ns


@pytest.mark.parametrize("at_ns", [10**7, WRAP_NS + 10**7], ids=["early", "after a wrap"])
@pytest.mark.parametrize(
    ("edge", "beyond_ns", "wrong"),
    [("enqueue", 0, False), ("enqueue", 1, True), ("query", 0, False), ("query", 1, True)],
)
def test_a_time_lies_between_the_enqueue_and_the_query_to_within_a_tick(
    at_ns, edge, beyond_ns, wrong
):
    rig = Rig()
    event, enqueued_ns = timed_fill(rig, at_ns)
    asked_ns = rig.host.now_ns + rig.machine.profile.costs.adapter_call_ns
    slack_ns = TICK_NS + beyond_ns
    answer(
        rig, event, (enqueued_ns - slack_ns if edge == "enqueue" else asked_ns + slack_ns) % WRAP_NS
    )
    assert rig.rules == ["UR-QUERY-WRONG"] * wrong


def test_a_time_from_before_the_enqueue():
    rig = Rig()
    event, _ = timed_fill(rig, 10**7)
    answer(rig, event, 5000, START)
    tells(
        rig.machine,
        """
        error UR-QUERY-WRONG, blame adapter, about event[0]
        urEventGetProfilingInfo(event[0]) gave 5.0 us, which is no time of
            urEnqueueUSMFill(queue[0]) at HERE
        [enqueued urEnqueueUSMFill] That command was enqueued only at 10.0 ms.
        """,
    )


def test_a_time_of_a_command_that_is_still_running():
    rig = Rig()
    answer(rig, rig.work(rig.queue(PROFILING), event=True), 5000)
    tells(
        rig.machine,
        """
        error UR-QUERY-WRONG, blame adapter, about event[0]
        urEventGetProfilingInfo(event[0]) gave 5.0 us, which is no time of
            urEnqueueUSMFill(queue[0]) at HERE
        [enqueued urEnqueueUSMFill] That command has not ended, so the time is an earlier command's.
        """,
    )


def test_no_time_at_all_and_the_hosts_own_times_are_not_judged():
    rig = Rig()
    event = rig.work(rig.queue(PROFILING), event=True)
    answer(rig, event, 0)
    answer(rig, event, 5000, ProfilingInfo.COMMAND_SUBMIT)
    answer(rig, rig.ur.event_create_with_native_handle(None, rig.context), 5000)
    assert rig.rules == []


@pytest.mark.parametrize("profiled", [False, True])
def test_a_barrier_may_borrow_an_earlier_event_unless_its_queue_is_profiled(profiled):
    rig = Rig()
    queue = rig.queue(PROFILING * profiled)
    earlier = rig.work(queue, event=True)
    queue.barrier = lambda *_: earlier.retain() or earlier
    answer(rig, rig.ur.enqueue_events_wait_with_barrier(queue, event=True), 5000)
    tells(
        rig.machine,
        """
        error UR-QUERY-WRONG, blame adapter, about event[0]
        urEventGetProfilingInfo(event[0]) gave 5.0 us, which is no time of
            urEnqueueEventsWaitWithBarrier(queue[0]) at HERE
        [shared] That event is also the event of urEnqueueUSMFill(queue[0]) at HERE.
        """,
        unless=not profiled,
    )


def test_a_borrowed_event_is_free_once_both_references_are_released():
    rig = Rig()
    queue = rig.queue(OUT_OF_ORDER)
    earlier = rig.work(queue, event=True)
    queue.barrier = lambda *_: earlier.retain() or earlier
    rig.release(earlier, rig.ur.enqueue_events_wait_with_barrier(queue, event=True))
    rig.work(queue, event=True)
    assert rig.rules == []
