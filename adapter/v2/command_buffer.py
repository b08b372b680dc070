"""v2's command buffer: one regular list, which a queue appends to its immediate list."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import cast

from adapter.api import handles
from adapter.api.commands import Command
from adapter.api.types import CommandType
from adapter.common import command_buffer
from adapter.common.command_buffer import DriverCall
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.work import Submit, Work
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.steps import step
from adapter.v2.event import Event
from adapter.v2.lists import ListCache, RegularKind
from l0sim import ZeCommandList, ZeEvent


@step
def has_sync_points() -> bool:
    """Whether sync points are events. If not, every command buffer's list is in-order."""
    return True


@step
def ends_with_barrier(resets: int) -> bool:
    """Whether an out-of-order list has a second barrier, after that many resets."""
    return resets > 0


class CommandBuffer(command_buffer.CommandBuffer):
    def __init__(
        self,
        context: Context,
        cache: ListCache,
        device: Device,
        traits: handles.CommandBufferTraits,
    ) -> None:
        super().__init__(context, device, traits)
        self._has_points = self._steps[has_sync_points]()
        self._in_order = traits.in_order or not self._has_points
        kind = EventKind.COUNTER_FOR_REGULAR_LISTS if self._in_order else EventKind.REGULAR
        self._key = EventKey(kind, True, False, False, device.ze)
        self._events: dict[PooledEvent, bool] = {}
        """That of each sync point, and whether a command waits for it."""
        self._cache = cache
        self._kind = RegularKind(device, self._in_order, traits.updatable)
        self.ze = cache.take(self._kind)
        context.events.open_queue(self, [self._key])
        context.hold()

    def record(
        self, command: Command, work: Work, after: Sequence[PooledEvent | None], want_point: bool
    ) -> PooledEvent | None:
        waits = [each for each in after if each is not None]
        self._events |= dict.fromkeys(waits, True)
        event = None
        if want_point and self._has_points:
            event = self.context.events.acquire(self._key, self)
            self._events[event] = False
        signal = event.ze if event else None
        work.append(self.ze, *work.operands, signal, [each.ze for each in waits])
        return event

    def closing_calls(self) -> Iterator[DriverCall]:
        driver = self.context.driver
        if not self._in_order:
            awaited = [event for event, is_awaited in self._events.items() if is_awaited]
            yield partial(driver.command_list_append_barrier, self.ze)
            for event in awaited:
                yield partial(driver.command_list_append_event_reset, self.ze, event.ze)
            if self._steps[ends_with_barrier](len(awaited)):
                yield partial(driver.command_list_append_barrier, self.ze)
        yield partial(driver.command_list_close, self.ze)

    def enqueue_on(
        self, queue: handles.Queue, submit: Submit, wait: Sequence[handles.Event], want_event: bool
    ) -> handles.Event | None:
        work = Work(CommandType.ENQUEUE_COMMAND_BUFFER_EXP, self._append_to)
        event = cast(Event, submit(work, wait, True))
        self.note_execution(event, event.ze)
        if want_event:
            return event
        event.release()
        return None

    def give_up_lists(self) -> None:
        for event in self._events:
            self.context.events.release(event, self, False)
        self._cache.put(self._kind, self.ze)

    def _append_to(
        self, target: ZeCommandList, signal: ZeEvent | None, wait: Sequence[ZeEvent]
    ) -> None:
        self._steps[command_buffer.before_rerun](self)
        append = self.context.driver.command_list_immediate_append_command_lists_exp
        append(target, [self.ze], signal, wait)
