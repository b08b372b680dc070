"""An order that UR promises and the device is not told, and work that does not run just once."""

import pytest
from contract_rig import FILL, SUBMIT, WAIT, Rig, succeeds, twice, without_waits
from finding_rig import each_twin, tells
from ur_rig import BATCHED, OUT_OF_ORDER, SIZE, refused


@pytest.fixture(params=["eager", "lazy"])
def rig(request):
    return Rig(schedule=request.param)


def copy(rig, queue, **options):
    return rig.copy(queue, rig.host.malloc(SIZE), rig.host.malloc(SIZE), **options)


@each_twin
def test_a_dropped_wait(rig, right):
    first = copy(rig, rig.queue(), event=True)
    with rig.faulty(FILL, without_waits, unless=right):
        rig.work(rig.queue(), wait=[first])
    rig.drain()
    tells(
        rig.machine,
        """
        error UR-ORDER, blame adapter, about list[0], list[1], queue[1]
        the fill of urEnqueueUSMFill(queue[1]) is not ordered after the copy of
            urEnqueueUSMMemcpy(queue[0]) at HERE
        UR promises that order through its wait list or its in-order queue.
        [first urEnqueueUSMMemcpy] No wait, barrier or list order leads from the copy in list[0] to
            the fill in list[1].
        """,
        unless=right,
    )


@each_twin
def test_a_barrier_that_holds_nothing_back(rig, right):
    queue = rig.queue(OUT_OF_ORDER)
    copy(rig, queue)
    with rig.faulty(WAIT, succeeds, unless=right):
        rig.ur.enqueue_events_wait_with_barrier(queue)
    rig.work(queue)
    rig.drain()
    tells(
        rig.machine,
        """
        error UR-BARRIER, blame adapter, about list[0], list[1], queue[0]
        the fill of urEnqueueUSMFill(queue[0]) is not ordered after the copy of
            urEnqueueUSMMemcpy(queue[0]) at HERE
        [barrier] UR promises that order through urEnqueueEventsWaitWithBarrier(queue[0]) at HERE.
        [first urEnqueueUSMMemcpy] No wait, barrier or list order leads from the copy in list[0] to
            the fill in list[1].
        """,
        unless=right,
    )


def test_an_events_wait_promises_nothing_of_later_commands(rig):
    queue = rig.queue(OUT_OF_ORDER)
    copy(rig, queue)
    with rig.faulty(WAIT, succeeds):
        rig.ur.enqueue_events_wait(queue, event=True)
    rig.work(queue)
    rig.drain()
    assert rig.rules == []


@each_twin
def test_a_barrier_stands_for_the_one_before_it(rig, right):
    queue, other = rig.queue(OUT_OF_ORDER), rig.queue()
    first, second = copy(rig, rig.queue(), event=True), rig.work(other, event=True)
    with rig.faulty(WAIT, succeeds, unless=right):
        rig.ur.enqueue_events_wait_with_barrier(queue, [first])
    rig.ur.enqueue_events_wait_with_barrier(queue, [second])
    rig.work(queue)
    rig.drain()
    assert ["after the copy" in message for message in rig.messages] == [True] * (not right)


def test_but_a_wait_for_a_marker_is_not_one_for_the_barrier_before_that(rig):
    queue, other = rig.queue(OUT_OF_ORDER), rig.queue()
    first, second = copy(rig, rig.queue(), event=True), rig.work(other, event=True)
    with rig.faulty(WAIT, succeeds):
        rig.ur.enqueue_events_wait_with_barrier(queue, [first])
    marker = rig.ur.enqueue_events_wait(queue, [second], event=True)
    rig.work(other, wait=[marker])
    rig.drain()
    assert rig.rules == []


def test_each_command_behind_a_broken_barrier_is_found_but_for_those_that_follow_by_chance(rig):
    queue = rig.queue(OUT_OF_ORDER)
    copy(rig, queue)
    with rig.faulty(WAIT, succeeds):
        rig.ur.enqueue_events_wait_with_barrier(queue)
    for _ in range(8):
        rig.work(queue)
    rig.drain()
    assert rig.counts == [("UR-BARRIER", 6)]  # Every fourth lands on the list of the copy.


@each_twin
def test_an_order_is_followed_through_any_markers(rig, right):
    event = copy(rig, rig.queue(), event=True)
    for turn in range(3):
        with rig.faulty(WAIT, succeeds, unless=right or turn > 0):
            event = rig.ur.enqueue_events_wait(rig.queue(), [event, event], event=True)
    rig.work(rig.queue(), wait=[event])
    rig.drain()
    assert rig.counts == [("UR-ORDER", 1)] * (not right)


@each_twin
def test_a_wait_that_is_kept_does_not_excuse_one_that_is_dropped(rig, right):
    first = copy(rig, rig.queue(), event=True)
    marker = rig.ur.enqueue_events_wait(
        rig.queue(), [rig.work(rig.queue(), event=True)], event=True
    )

    def only_the_last(real, *arguments):
        real(*arguments[:-1], arguments[-1][-1:])

    with rig.faulty(FILL, only_the_last, unless=right):
        rig.work(rig.queue(), wait=[first, marker])
    rig.drain()
    assert rig.counts == [("UR-ORDER", 1)] * (not right)


def test_only_the_command_that_breaks_an_order_is_found_and_not_those_that_follow_it(rig):
    queue, first = rig.queue(), copy(rig, rig.queue(), event=True)
    with rig.faulty(FILL, without_waits):
        rig.work(queue, wait=[first])
    rig.work(queue)
    rig.drain()
    assert rig.counts == [("UR-ORDER", 1)]


@each_twin
def test_a_command_does_not_follow_work_that_is_still_in_a_batch(rig, right):
    first = copy(rig, rig.queue(BATCHED), event=True)
    with rig.faulty(SUBMIT, succeeds, unless=right), rig.faulty(FILL, without_waits, unless=right):
        rig.work(rig.queue(), wait=[first])
    rig.drain()
    assert rig.rules == ["UR-ORDER"] * (not right)


def test_a_batch_that_passes_a_barrier_is_an_error(rig):
    ze, queue = rig.ze, rig.queue(OUT_OF_ORDER)
    where = (
        rig.ur.context_get_native_handle(rig.context),
        rig.ur.device_get_native_handle(rig.device),
    )

    def in_a_batch(real, _, *arguments):
        real(batch := ze.command_list_create(*where), *arguments)
        ze.command_list_close(batch)
        ze.command_queue_execute_command_lists(ze.command_queue_create(*where), [batch])

    copy(rig, queue)
    rig.ur.enqueue_events_wait_with_barrier(queue)
    with rig.faulty(FILL, in_a_batch):
        rig.work(queue)
    rig.drain()
    assert [(f.rule, f.severity) for f in rig.machine.findings] == [("UR-BARRIER", "error")]


def imported_event(rig):
    pool = rig.ze.event_pool_create(rig.ur.context_get_native_handle(rig.context), 1)
    native = rig.ze.event_create(pool, 0)
    return native, rig.ur.event_create_with_native_handle(native, rig.context)


@each_twin
def test_an_imported_event_is_awaited_unless_it_is_signalled(rig, right):
    native, event = imported_event(rig)
    if right:
        rig.ze.event_host_signal(native)
    with rig.faulty(FILL, without_waits):
        rig.work(rig.queue(), wait=[event])
    tells(
        rig.machine,
        """
        error UR-ORDER, blame adapter, about event[0], ze_event[0], queue[0]
        urEnqueueUSMFill(queue[0]) does not wait for event[0], which is in its wait list
        No driver command of that call waits for ze_event[0], which is not signalled.
        """,
        unless=right,
    )


def test_a_marker_or_a_capture_may_be_what_awaits_it(rig):
    (_, event), queue = imported_event(rig), rig.queue()
    rig.ur.enqueue_events_wait(rig.queue(), [event])
    rig.ur.queue_begin_graph_capture_exp(queue)
    rig.work(queue, wait=[event])
    assert rig.rules == []


def test_the_two_kinds_of_dropped_wait_are_two_findings(rig):
    (_, event), first = imported_event(rig), copy(rig, rig.queue(), event=True)
    with rig.faulty(FILL, without_waits):
        rig.work(rig.queue(), wait=[event, first])
    rig.drain()
    assert rig.counts == [("UR-ORDER", 1)] * 2


def test_work_that_is_appended_never_or_twice(rig):
    queue = rig.queue()
    for fault in (succeeds, twice):
        with rig.faulty(FILL, fault):
            rig.work(queue)
    tells(
        rig.machine,
        """
        error UR-RUNS-ONCE, blame adapter, about queue[0]
        urEnqueueUSMFill(queue[0]) gave the driver no work
        error UR-RUNS-ONCE, blame adapter, about queue[0]
        urEnqueueUSMFill(queue[0]) appended its fill 2 times
        """,
    )


def test_work_may_be_appended_in_pieces(rig):
    def in_halves(real, commands, memory, pattern, size, *events):
        real(commands, memory, pattern, size // 2, *events)
        real(commands, memory + size // 2, pattern, size // 2, *events)

    with rig.faulty(FILL, in_halves):
        rig.work(rig.queue())
    assert rig.rules == []


def test_each_piece_must_follow_the_wait_list():
    rig = Rig()
    first, elsewhere = (
        copy(rig, rig.queue(), event=True),
        rig.ur.queue_get_native_handle(rig.queue()),
    )

    def in_halves(real, commands, memory, pattern, size, *events):
        real(commands, memory, pattern, size // 2, *events)
        rig.ze.command_list_append_wait_on_events(elsewhere, [gate])
        real(elsewhere, memory + size // 2, pattern, size // 2)

    gate, _ = imported_event(rig)
    with rig.faulty(FILL, in_halves):
        rig.work(rig.queue(), wait=[first])
    rig.host.sleep(1000)
    rig.ze.event_host_signal(gate)
    rig.drain()
    assert rig.counts == [("UR-ORDER", 1)]


def test_a_batch_that_is_submitted_twice(rig):
    queue = rig.queue(BATCHED)
    rig.work(queue)

    def again(real, commands, *arguments):
        real(commands, *arguments)
        rig.ze.command_list_host_synchronize(commands)
        real(commands, *arguments)

    with rig.faulty(SUBMIT, again):
        rig.ur.queue_flush(queue)
    tells(
        rig.machine,
        """
        error UR-RUNS-ONCE, blame adapter, about list[0], queue[0]
        the fill of urEnqueueUSMFill(queue[0]) ran again, as list[0] was submitted twice
        """,
    )


@each_twin
def test_a_batch_that_its_released_queue_never_submitted(rig, right):
    queue = rig.queue(BATCHED)
    rig.fill(queue, rig.usm("host", SIZE))
    with rig.faulty(SUBMIT, succeeds, unless=right):
        rig.ur.queue_release(queue)
    rig.finish()
    tells(
        rig.machine,
        """
        error UR-RUNS-ONCE, blame adapter, about list[0], queue[0]
        the fill of urEnqueueUSMFill(queue[0]) never ran
        The fill is in list[0], which is still open and was never submitted.
        """,
        unless=right,
    )


def test_one_in_a_queue_that_is_still_held_may_yet_run(rig):
    rig.fill(rig.queue(BATCHED), rig.host.malloc(SIZE))
    rig.ur.finish()
    assert rig.rules == ["UR-CONTEXT-KEPT"]


def test_work_that_ran_too_seldom_is_one_finding_and_work_that_ran_too_often_another(rig):
    for function, fault in [(FILL, succeeds), (FILL, twice), (SUBMIT, succeeds), (SUBMIT, twice)]:
        queue = rig.queue(BATCHED * (function == SUBMIT))
        with rig.faulty(function, fault):
            rig.fill(queue, rig.usm("host", SIZE))
            rig.ur.queue_release(queue)
    rig.finish()
    assert [count for rule, count in rig.counts if rule == "UR-RUNS-ONCE"] == [2, 2]


def test_a_command_that_fails_promises_nothing():
    rig = Rig(faults=["out-of-host-memory:1:zeCommandListAppendMemoryFill"])
    queue = rig.queue()
    with refused("OUT_OF_HOST_MEMORY"):
        rig.work(queue)
    assert (rig.ur.unfinished(queue), rig.rules) == ([], [])
