"""Where a queue's events come from: the context's pool, or the queue's own recycled ones."""

from collections import defaultdict, deque
from itertools import chain
from typing import TYPE_CHECKING

from adapter.api.types import CommandType
from adapter.common.settings import ScopeMode
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.steps import step
from adapter.v1.event import Event, new_event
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


@step
def is_worth_a_retry(result: ZeResult) -> bool:
    """A clean-up of an out-of-order queue may free the event that the driver had no room for."""
    return result in _OUT_OF_MEMORY


@step
def kind_for_all_devices(queue: "QueueCore") -> EventKind:
    """Only a device with peer access can wait for another's counter."""
    kind, own = queue.mode.event_kind, queue.device
    if kind is EventKind.REGULAR:
        return kind
    others = (each for each in queue.context.devices if each.root is not own.root)
    has_access = all(queue.driver.device_can_access_peer(each.ze, own.ze) for each in others)
    return kind if has_access else EventKind.REGULAR


class EventSupply:
    def __init__(self, queue: "QueueCore") -> None:
        self._queue = queue
        self._new_event = queue.steps[new_event]()
        mode = queue.mode
        self._host_sees_all = mode.scope is ScopeMode.ALL_HOST_VISIBLE
        kinds = {queue.device.ze: mode.event_kind, None: queue.steps[kind_for_all_devices](queue)}
        self._keys = {
            (visible, not device): EventKey(kind, visible, mode.profiling, mode.interrupts, device)
            for visible in (False, True)
            for device, kind in kinds.items()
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
        if is_recycled := discarded and len(self._recycled[key.device]) >= 2:
            pooled = self._recycled[key.device].popleft()
        elif discarded and not queue.mode.in_order:
            pooled = self._acquire_with_retry(key)
        else:
            pooled = queue.context.events.acquire(key, queue.handle)
        event = self._new_event(queue, command_type, pooled, home, for_program, discarded)
        if is_recycled:
            event.recycled = True
        return event

    def recycle(self, last: Event, command_list: CommandList) -> None:
        """Have the list wait for its `last` event and reset it, and keep that for a later one."""
        queue = self._queue
        if last.pooled is None:
            return
        queue.driver.command_list_append_barrier(command_list.ze, None, [last.ze])
        if last.key.kind is EventKind.REGULAR:
            queue.driver.command_list_append_event_reset(command_list.ze, last.ze)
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
            if not queue.steps[is_worth_a_retry](error.result):
                raise
        queue.lists.reclaim()
        return queue.context.events.acquire(key, queue.handle)
