"""Barriers and waits on the device."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from adapter.api.types import CommandType
from adapter.common.work import Work, wait_then_signal
from adapter.pooling.strategy import EventKind
from adapter.v1.dependencies import gather_dependencies
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList
from adapter.v1.recovery import Attempt
from l0sim import ZeCommandList, ZeError, ZeEvent

if TYPE_CHECKING:
    from adapter.v1.queue import Queue

_BARRIER = CommandType.EVENTS_WAIT_WITH_BARRIER


def events_wait(queue: "Queue", wait: Sequence[Waited], want_event: bool) -> Event | None:
    if not wait:
        return queue.steps.wait_on_host(queue, want_event)

    def append(target: ZeCommandList, signal: ZeEvent | None, pending: Sequence[ZeEvent]) -> None:
        # As upstream, the wait is appended even if all of its events have completed.
        queue.driver.command_list_append_wait_on_events(target, pending)
        wait_then_signal(queue.driver)(target, signal, ())

    return queue.run(Work(CommandType.EVENTS_WAIT, append, batchable=False), wait, want_event)


def wait_on_host(queue: "Queue", want_event: bool) -> Event | None:
    event = queue.command_event(CommandType.EVENTS_WAIT, None, True) if want_event else None
    try:
        queue.steps.submit_before_wait(queue)
        queue.synchronize()
        if event is not None:
            queue.steps.note_host_wait(event)
            if queue.event_kind is EventKind.REGULAR:
                queue.driver.event_host_signal(event.ze)
            event.completed = True
        if not queue.immediate:
            queue.reclaim()
    except ZeError:
        if event is not None:
            event.clean_up()
            event.drop()
        raise
    return event


def note_host_wait(event: Event) -> None:
    """A command that another thread enqueued during the wait stays the queue's last."""
    event.queue.last = event.queue.last or event


def submit_before_wait(queue: "Queue") -> None:
    queue.submit_batches()


def barrier(queue: "Queue", wait: Sequence[Waited], want_event: bool) -> Event | None:
    if queue.in_order and not wait and not want_event:
        return None
    if last := _last_event_that_serves(queue, wait, want_event):
        if want_event:
            last.retain()
            return last
        queue.steps.note_unwanted_barrier(last)
        return None
    on_all_engines = queue.settings.barrier_on_all_engines and not queue.in_order
    with Attempt(queue) as attempt:
        if on_all_engines and not wait:
            lists = _join_engines(queue, attempt)
        else:
            attempt.waits = gather_dependencies(queue, wait, False)
            lists = [queue.acquire_list(False, True, attempt.waits)]
        event = _append_barrier(queue, lists[0], attempt, want_event)
        with queue.steps.keep_barrier_event(event):
            if on_all_engines and not wait:
                queue.submit_together(lists)
            else:
                queue.submit(lists[0], False, True)
            if on_all_engines:
                set_active_barriers(queue, [event])
    return event if want_event else None


@contextmanager
def keep_event(event: Event) -> Iterator[None]:
    """A submission that blocks retires the barrier, and with it an event that nobody else holds."""
    event.hold()
    try:
        yield
    finally:
        event.drop()


def _last_event_that_serves(
    queue: "Queue", wait: Sequence[Waited], want_event: bool
) -> Event | None:
    last = queue.last
    if last is None or last.discarded or not queue.steps.may_share_event(queue):
        return None
    if not all(map(queue.owns, wait)) or (want_event and not queue.steps.may_hand_out(last)):
        return None
    return last


def note_unwanted_barrier(last: Event) -> None:
    """Upstream never reuses the event that served such a barrier, and so neither does this."""
    last.cacheable = False


def may_hand_out(last: Event) -> bool:
    """The host cannot wait for an event that the adapter made for itself."""
    return last.for_program


def may_share_event(queue: "Queue") -> bool:
    """On an in-order queue the last command is a barrier already, but has the wrong times."""
    return queue.in_order and not queue.profiling


def barrier_must_wait(command_list: CommandList, waits: Sequence[Waited]) -> bool:
    """A list's own order does not cover events from elsewhere."""
    return bool(waits)


def _append_barrier(
    queue: "Queue", command_list: CommandList, attempt: Attempt, want_event: bool
) -> Event:
    event = queue.command_event(_BARRIER, command_list, want_event)
    if not queue.in_order or not queue.settings.barrier_by_signal or queue.profiling:
        return attempt.record(event, queue.driver.command_list_append_barrier)
    must_wait = queue.steps.barrier_must_wait(command_list, attempt.waits)
    append = wait_then_signal(queue.driver)
    return attempt.record(
        event, lambda to, signal, wait: append(to, signal, wait if must_wait else ())
    )


def _join_engines(queue: "Queue", attempt: Attempt) -> Sequence[CommandList]:
    """Put a barrier on each engine in use, for one more on the first list to wait for."""
    lists = queue.lists_on_busy_engines() or [queue.acquire_list(False, True, [])]
    if len(lists) > 1:
        arrivals = [_append_barrier(queue, each, attempt, False) for each in lists]
        attempt.waits = gather_dependencies(queue, arrivals, lists[0].is_copy)
    return lists


def set_active_barriers(queue: "Queue", events: Sequence[Waited]) -> None:
    for event in events:
        event.hold()
    replaced, queue.active_barriers = queue.active_barriers, list(events)
    for event in replaced:
        event.drop()


def forget_barriers(queue: "Queue", passed: Sequence[Waited]) -> None:
    if passed:
        set_active_barriers(queue, [e for e in queue.active_barriers if e not in passed])


def follow_active_barriers(queue: "Queue", command_list: CommandList) -> None:
    """Hold back a newly acquired list of an out-of-order queue until its last barrier passes."""
    if not queue.active_barriers:
        return
    with Attempt(queue) as attempt:
        attempt.waits = gather_dependencies(queue, queue.active_barriers, command_list.is_copy)
        set_active_barriers(queue, attempt.waits)
        if attempt.waits:
            event = queue.create_event(_BARRIER, command_list, True, False, True)
            event.cacheable = True
            attempt.record(event, queue.driver.command_list_append_barrier)
