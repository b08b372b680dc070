"""Barriers and waits on the device."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from adapter.api.types import CommandType
from adapter.common.work import marker
from adapter.pooling.strategy import EventKind
from adapter.v1.dependencies import gather_dependencies
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList

if TYPE_CHECKING:
    from adapter.v1.queue import Queue

_BARRIER = CommandType.EVENTS_WAIT_WITH_BARRIER


def events_wait(queue: "Queue", wait: Sequence[Waited], want_event: bool) -> Event | None:
    if not wait:
        return queue.steps.wait_on_host(queue, want_event)
    return queue.run(marker(queue.driver, CommandType.EVENTS_WAIT), wait, want_event)


def wait_on_host(queue: "Queue", want_event: bool) -> Event | None:
    event = queue.command_event(CommandType.EVENTS_WAIT, None, True) if want_event else None
    queue.steps.submit_before_wait(queue)
    queue.synchronize()
    if event is not None:
        queue.last = queue.last or event
        if queue.event_kind is EventKind.REGULAR:
            queue.driver.event_host_signal(event.ze)
        event.completed = True
    if not queue.immediate:
        queue.reclaim()
    return event


def submit_before_wait(queue: "Queue") -> None:
    queue.submit_batches()


def barrier(queue: "Queue", wait: Sequence[Waited], want_event: bool) -> Event | None:
    if queue.in_order and not wait and not want_event:
        return None
    if last := _last_event_that_serves(queue, wait, want_event):
        if want_event:
            last.retain()
            return last
        # Upstream takes a reference here that nobody gives back, so the event is never reused.
        last.cacheable = False
        return None
    on_all_engines = queue.settings.barrier_on_all_engines and not queue.in_order
    if on_all_engines and not wait:
        event = _join_engines(queue, want_event)
    else:
        waits = gather_dependencies(queue, wait, False)
        command_list = queue.acquire_list(False, True, waits)
        event = _append_barrier(queue, command_list, waits, want_event)
        event.hold()
        queue.submit(command_list, False, True)
    if on_all_engines:
        set_active_barriers(queue, [event])
    event.drop()
    return event if want_event else None


def _last_event_that_serves(
    queue: "Queue", wait: Sequence[Waited], want_event: bool
) -> Event | None:
    last = queue.last
    if last is None or last.discarded or not queue.steps.may_share_event(queue):
        return None
    if not all(map(queue.owns, wait)) or (want_event and not last.for_program):
        return None
    return last


def may_share_event(queue: "Queue") -> bool:
    """On an in-order queue the last command is a barrier already, but has the wrong times."""
    return queue.in_order and not queue.profiling


def barrier_must_wait(command_list: CommandList, waits: Sequence[Waited]) -> bool:
    """A list's own order does not cover events from elsewhere."""
    return bool(waits)


def _append_barrier(
    queue: "Queue", command_list: CommandList, waits: list[Waited], want_event: bool
) -> Event:
    event = queue.command_event(_BARRIER, command_list, want_event)
    event.dependencies = waits
    ze_waits = [other.ze for other in waits]
    if queue.in_order and queue.settings.barrier_by_signal and not queue.profiling:
        if queue.steps.barrier_must_wait(command_list, waits):
            queue.driver.command_list_append_wait_on_events(command_list.ze, ze_waits)
        queue.driver.command_list_append_signal_event(command_list.ze, event.ze)
    else:
        queue.driver.command_list_append_barrier(command_list.ze, event.ze, ze_waits)
    return event


def _join_engines(queue: "Queue", want_event: bool) -> Event:
    """Put a barrier on each engine in use, and join them on the first. Return its held event."""
    lists = queue.lists_on_busy_engines() or [queue.acquire_list(False, True, [])]
    waits: list[Waited] = []
    if len(lists) > 1:
        arrivals = [_append_barrier(queue, each, [], False) for each in lists]
        waits = gather_dependencies(queue, arrivals, lists[0].is_copy)
    event = _append_barrier(queue, lists[0], waits, want_event)
    event.hold()
    queue.submit_together(lists)
    return event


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
    waits = gather_dependencies(queue, queue.active_barriers, command_list.is_copy)
    set_active_barriers(queue, waits)
    if waits:
        event = queue.create_event(_BARRIER, command_list, True, False, True)
        event.cacheable = True
        event.dependencies = waits
        queue.driver.command_list_append_barrier(command_list.ze, event.ze, [e.ze for e in waits])
