"""Barriers and waits on the device."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from adapter.api.types import CommandType
from adapter.common.work import Append, Work, wait_then_signal
from adapter.pooling.keys import EventKind
from adapter.steps import step
from adapter.v1.core import QueueCore
from adapter.v1.dependencies import gather_dependencies
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList
from adapter.v1.recovery import own_command, record, undo
from l0sim import Driver, ZeCommandList, ZeError, ZeEvent

_BARRIER = CommandType.EVENTS_WAIT_WITH_BARRIER


def wait_on_device(driver: Driver) -> Work:
    """Return an events-wait that has a wait list."""

    def append(target: ZeCommandList, signal: ZeEvent | None, pending: Sequence[ZeEvent]) -> None:
        # As upstream, the wait is appended even if all of its events have completed.
        driver.command_list_append_wait_on_events(target, pending)
        wait_then_signal(driver)(target, signal, ())

    return Work(CommandType.EVENTS_WAIT, append, batchable=False)


@step
def wait_on_host(queue: QueueCore, want_event: bool) -> Event | None:
    """An events-wait with no wait list blocks until the queue is idle."""
    event = (
        queue.supply.create(CommandType.EVENTS_WAIT, None, for_program=True) if want_event else None
    )
    try:
        queue.steps[submit_before_wait](queue)
        queue.lists.synchronize()
        if event is not None:
            queue.steps[note_host_wait](event)
            if queue.mode.event_kind is EventKind.REGULAR:
                queue.driver.event_host_signal(event.ze)
            event.completed = True
        if not queue.mode.immediate:
            queue.lists.reclaim()
    except ZeError:
        if event is not None:
            event.clean_up()
            undo(queue, [], event)
        raise
    return event


@step
def note_host_wait(event: Event) -> None:
    """A command that another thread enqueued during the wait stays the queue's last."""
    event.queue.last = event.queue.last or event


@step
def submit_before_wait(queue: QueueCore) -> None:
    """The host's wait covers only what is submitted."""
    queue.lists.submit_batches()


def barrier(queue: QueueCore, wait: Sequence[Waited], want_event: bool) -> Event | None:
    if queue.mode.in_order and not wait and not want_event:
        return None
    if last := _last_event_that_serves(queue, wait, want_event):
        if want_event:
            last.retain()
            return last
        queue.steps[note_unwanted_barrier](last)
        return None
    on_all_engines = queue.settings.barrier_on_all_engines and not queue.mode.in_order
    waits: list[Waited] = []
    event = None
    try:
        if on_all_engines and not wait:
            lists = _join_engines(queue, waits)
        else:
            waits += gather_dependencies(queue, wait, False)
            lists = [queue.lists.acquire(False, True, waits)]
        event = queue.supply.create(
            _BARRIER,
            lists[0],
            for_program=want_event,
            discarded=not want_event,
            multi_device=queue.steps[barrier_is_multi_device](queue),
        )
        _append_barrier(queue, lists[0], event, waits)
        with queue.steps[keep_barrier_event](event):
            if on_all_engines and not wait:
                queue.lists.submit_together(lists)
            else:
                queue.lists.submit(lists[0], False, True)
            if on_all_engines:
                earlier = queue.steps[barriers_left_active](queue) if wait else ()
                set_active_barriers(queue, [*earlier, event])
                lists[0].behind_barrier = queue.barriers = queue.barriers + 1
    except ZeError:
        undo(queue, waits, event if want_event else None)
        raise
    return event if want_event else None


@step
def barrier_is_multi_device(queue: QueueCore) -> bool:
    """Like any command's, a barrier's event is for its own device."""
    return False


@step
def barriers_left_active(queue: QueueCore) -> Sequence[Waited]:
    """A barrier with a wait list follows the active ones, and so takes their place."""
    return ()


@step
def keep_barrier_event(event: Event) -> AbstractContextManager[object]:
    """A submission that blocks retires the barrier, and with it an event that nobody else holds."""
    return _holding(event)


@contextmanager
def _holding(event: Event) -> Iterator[None]:
    event.hold()
    try:
        yield
    finally:
        event.drop()


def _last_event_that_serves(
    queue: QueueCore, wait: Sequence[Waited], want_event: bool
) -> Event | None:
    last = queue.last
    if last is None or last.discarded or not queue.steps[may_share_event](queue):
        return None
    if not all(map(queue.owns, wait)) or (want_event and not queue.steps[may_hand_out](last)):
        return None
    return last


@step
def note_unwanted_barrier(last: Event) -> None:
    """Upstream never reuses the event that served such a barrier, and so neither does this."""
    last.cacheable = False


@step
def may_hand_out(last: Event) -> bool:
    """The host cannot wait for an event that the adapter made for itself."""
    return last.for_program


@step
def may_share_event(queue: QueueCore) -> bool:
    """On an in-order queue the last command is a barrier already, but has the wrong times."""
    return queue.mode.in_order and not queue.mode.profiling


@step
def barrier_must_wait(command_list: CommandList, waits: Sequence[Waited]) -> bool:
    """A list's own order does not cover events from elsewhere."""
    return bool(waits)


@step
def awaited_by_barrier(command_list: CommandList, waits: Sequence[Waited]) -> Sequence[Waited]:
    """An in-order queue's barrier waits for events of every kind."""
    return waits


def _append_barrier(
    queue: QueueCore, command_list: CommandList, event: Event, waits: list[Waited]
) -> None:
    if not queue.mode.in_order or not queue.settings.barrier_by_signal or queue.mode.profiling:
        record(event, waits, queue.driver.command_list_append_barrier)
        return
    must_wait = queue.steps[barrier_must_wait](command_list, waits)

    def append(target: ZeCommandList, signal: ZeEvent, _: Sequence[ZeEvent]) -> None:
        if must_wait:
            awaited = queue.steps[awaited_by_barrier](command_list, waits)
            queue.driver.command_list_append_wait_on_events(target, [e.ze for e in awaited])
        queue.driver.command_list_append_signal_event(target, signal)

    record(event, waits, append)


def _join_engines(queue: QueueCore, waits: list[Waited]) -> Sequence[CommandList]:
    """Put a barrier on each engine in use, for one more on the first list to wait for."""
    lists = queue.lists.on_busy_engines() or [queue.lists.acquire(False, True, [])]
    if len(lists) > 1:
        arrivals = []
        for each in lists:
            arrivals.append(queue.supply.create(_BARRIER, each, discarded=True))
            _append_barrier(queue, each, arrivals[-1], waits)
        waits += gather_dependencies(queue, arrivals, lists[0].is_copy)
    return lists


def set_active_barriers(queue: QueueCore, events: Sequence[Waited]) -> None:
    for event in events:
        event.hold()
    replaced, queue.active_barriers = queue.active_barriers, list(events)
    for event in replaced:
        event.drop()


def forget_barriers(queue: QueueCore, passed: Sequence[Waited]) -> None:
    if passed:
        set_active_barriers(queue, [e for e in queue.active_barriers if e not in passed])


def follow_active_barriers(queue: QueueCore, command_list: CommandList) -> None:
    """Hold back a list of an out-of-order queue until its last barrier passes."""
    if not queue.active_barriers:
        return
    with own_command(queue) as waits:
        waits += gather_dependencies(queue, queue.active_barriers, command_list.is_copy)
        set_active_barriers(queue, waits)
        if waits:
            event = queue.supply.create(_BARRIER, command_list, discarded=True, multi_device=True)
            event.cacheable = True
            record(event, waits, queue.steps[hold_back_list](queue.driver))
    command_list.behind_barrier = queue.barriers


@step
def hold_back_list(driver: Driver) -> Append:
    """It signals its event, as a poll of the list stops at the first that is not signalled."""
    return driver.command_list_append_barrier
