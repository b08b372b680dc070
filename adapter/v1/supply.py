"""Where a queue's events come from: the context's pool, or the queue's own recycled ones."""

from collections import defaultdict, deque
from itertools import chain
from typing import TYPE_CHECKING

from adapter.api.types import CommandType
from adapter.common.settings import ScopeMode
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.steps import step
from adapter.v1.event import Event
from adapter.v1.lists import CommandList
from l0sim import ZeDevice, ZeError, ZeResult

if TYPE_CHECKING:
    from adapter.v1.core import QueueCore

_OUT_OF_MEMORY = (ZeResult.OUT_OF_HOST_MEMORY, ZeResult.OUT_OF_DEVICE_MEMORY)


@step
def discard_cache_key(event: Event) -> ZeDevice | None:
    """A recycled event is filed under the device that can use it."""
    return event.key.device


@step
def release_recycled(queue: "QueueCore", pooled: PooledEvent) -> None:
    """Give back a recycled event as its queue ends."""
    queue.context.events.release(pooled, queue.handle, True)


class EventSupply:
    def __init__(self, queue: "QueueCore") -> None:
        self._queue = queue
        mode = queue.mode
        self._host_sees_all = mode.scope is ScopeMode.ALL_HOST_VISIBLE
        self._keys = {
            (visible, multi_device): EventKey(
                mode.event_kind, visible, mode.profiling, mode.interrupts, device
            )
            for visible in (False, True)
            for multi_device, device in ((False, queue.device.ze), (True, None))
        }
        self._recycled: defaultdict[ZeDevice | None, deque[PooledEvent]] = defaultdict(deque)
        """The driver events that its lists have reset."""

    def create(
        self,
        command_type: CommandType,
        home: CommandList | None,
        *,
        for_program: bool = False,
        discarded: bool = False,
        host_visible: bool = False,
        multi_device: bool = False,
    ) -> Event:
        """Return an event for the next command of `home`. Nobody asked for a `discarded` one."""
        queue = self._queue
        key = self._keys[host_visible or (for_program and self._host_sees_all), multi_device]
        # With one left, the next command would signal the event that the last is still resetting.
        if discarded and len(self._recycled[key.device]) >= 2:
            pooled = self._recycled[key.device].popleft()
        elif discarded and not queue.mode.in_order:
            pooled = self._acquire_with_retry(key)
        else:
            pooled = queue.context.events.acquire(key, queue.handle)
        return Event(queue, command_type, pooled, home, for_program, discarded)

    def recycle(self, last: Event, command_list: CommandList) -> None:
        """Have the list wait for its `last` event and reset it, and keep that for a later one."""
        queue = self._queue
        if last.pooled is None:
            return
        try:
            queue.driver.command_list_append_barrier(command_list.ze, None, [last.ze])
            if queue.mode.event_kind is EventKind.REGULAR:
                queue.driver.command_list_append_event_reset(command_list.ze, last.ze)
        except ZeError:
            # It stays signalled, so the next command can wait for it like any other.
            last.discarded = False
            last.hold()
            queue.leave_over([last])
            raise
        self._recycled[queue.steps[discard_cache_key](last)].append(last.pooled)
        last.pooled = None

    def close(self) -> None:
        for pooled in chain.from_iterable(self._recycled.values()):
            self._queue.steps[release_recycled](self._queue, pooled)
        self._recycled.clear()

    def _acquire_with_retry(self, key: EventKey) -> PooledEvent:
        queue = self._queue
        try:
            return queue.context.events.acquire(key, queue.handle)
        except ZeError as error:
            if error.result not in _OUT_OF_MEMORY:
                raise
        queue.lists.reclaim()
        return queue.context.events.acquire(key, queue.handle)
