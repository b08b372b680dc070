"""How an in-order DISCARD_EVENTS queue makes do with two driver events.

After each command whose event nobody asked for, the list waits for that event and resets it. A
reset event cannot carry the order to another list, so leaving a list signals an extra one.
"""

from typing import TYPE_CHECKING

from attrs import evolve

from adapter.api.types import CommandType
from adapter.common.work import wait_then_signal
from adapter.pooling.strategy import EventKey, EventKind, PooledEvent
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList
from adapter.v1.recovery import Attempt, leave_over
from l0sim import ZeDevice, ZeError

if TYPE_CHECKING:
    from adapter.v1.queue import Queue


def recycle_last_event(queue: "Queue", command_list: CommandList) -> None:
    last = queue.last
    if not (queue.reuses_discarded and last and last.discarded and last.pooled):
        return
    try:
        queue.driver.command_list_append_barrier(command_list.ze, None, [last.ze])
        if queue.event_kind is EventKind.REGULAR:
            queue.driver.command_list_append_event_reset(command_list.ze, last.ze)
    except ZeError:
        # It stays signalled, so the next command can wait for it like any other.
        last.discarded = False
        last.hold()
        leave_over(queue, [last])
        raise
    queue.discarded[queue.steps.discard_cache_key(last)].append(last.pooled)
    last.pooled = None


def discard_cache_key(event: Event) -> ZeDevice | None:
    return event.key.device


def cache_for_no_queue(queue: "Queue", pooled: PooledEvent) -> None:
    """Upstream's end for a recycled event: it has no queue, so it is filed as a profiling one."""
    key = EventKey(EventKind.REGULAR, False, True, False, None)
    queue.context.events.release(evolve(pooled, key=key), queue, False)


def leave_list(queue: "Queue", command_list: CommandList) -> None:
    if queue.reuses_discarded and queue.last and queue.last.discarded:
        with Attempt(queue) as attempt:
            event = queue.create_event(CommandType.EVENTS_WAIT, command_list, False, False, True)
            queue.last = attempt.record(event, wait_then_signal(queue.driver))


def enter_list(queue: "Queue", command_list: CommandList, waits: list[Waited]) -> None:
    """Start a list after the last command. The next command's `waits` keep that event alive."""
    last = queue.last
    if queue.reuses_discarded and last and command_list is not queue.last_list:
        queue.driver.command_list_append_barrier(command_list.ze, None, [last.ze])
        if last not in waits:
            last.hold()
            waits.append(last)
        queue.last, queue.entered_after = None, last
