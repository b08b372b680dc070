"""A queue on immediate lists: one for each engine, made at first use."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from adapter.api.types import QueueFlag
from adapter.common.device import Device, Engine
from adapter.common.locks import unlocked
from adapter.pooling.strategy import EventKind
from adapter.v1 import barriers, discard
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList, ListKind, retire
from adapter.v1.polling import Poller
from adapter.v1.queue import Queue
from l0sim import CommandQueueFlag, CommandQueueMode, ZeCommandList, ZeEvent

if TYPE_CHECKING:
    from adapter.v1.context import Context

_PER_THREAD = 2


class ImmediateQueue(Queue):
    immediate = True

    def __init__(
        self, context: "Context", device: Device, flags: QueueFlag, compute_index: int | None
    ) -> None:
        super().__init__(context, device, flags, compute_index)
        if self.in_order_lists and context.backend.has_counter_events:
            self.event_kind = EventKind.COUNTER
        self._lists: dict[tuple[Engine, object], CommandList] = {}
        self.poller = Poller(self)

    def acquire_list(self, is_copy: bool, batchable: bool, waits: list[Waited]) -> CommandList:
        command_list = self._next_list(is_copy)
        if len(command_list.events) >= self.poller.threshold:
            retire(self.poller.finished_at_threshold(command_list))
        if self.reuses_discarded:
            discard.enter_list(self, command_list, waits)
        if self.active_barriers:
            barriers.follow_active_barriers(self, command_list)
        return command_list

    def lists_on_busy_engines(self) -> Sequence[CommandList]:
        return sorted(self._lists.values(), key=lambda each: (each.is_copy, each.engine))

    def submit(self, command_list: CommandList, blocking: bool, batchable: bool) -> None:
        self.note_submission(command_list)
        if blocking or self.settings.always_block:
            self.synchronize()

    def submit_together(self, lists: Sequence[CommandList]) -> None:
        for command_list in lists:
            self.submit(command_list, False, False)

    def prepare_switch(self, is_copy: bool) -> None:
        if self.reuses_discarded and self.last_list and not self._stays_on_list(is_copy):
            discard.leave_list(self, self.last_list)

    def list_keeps_order(self, is_copy: bool) -> bool:
        return self.in_order_lists and (self.last_list is None or self._stays_on_list(is_copy))

    def drain(self) -> None:
        with self.lock:
            self.synchronize()

    def synchronize(self) -> None:
        last, passed = self.last, self.active_barriers
        if last is None:
            is_doubtful = self.steps.idleness.may_be_busy(self)
            for command_list in self.lists_on_busy_engines() if is_doubtful else ():
                if command_list.events:
                    wait_for_list(self, command_list)
        elif self.in_order and not last.discarded:
            self.steps.wait_for_last(self, last.ze)
            for command_list in self.lists_on_busy_engines():
                retire(command_list.take_events())
        else:
            for command_list in self.lists_on_busy_engines():
                covered = self.steps.wait_for_list(self, command_list)
                retire(command_list.take_events(covered))
                self.poller.note_finished(command_list, covered)
        if self.last is last:
            self.last = None
        barriers.forget_barriers(self, passed)

    def wait_for_engines(self) -> None:
        for command_list in self.lists_on_busy_engines():
            self.driver.command_list_host_synchronize(command_list.ze)

    def reclaim(self) -> None:
        # Upstream's hash map gives the newest list first, and the order decides what is reused.
        finished: list[Event] = []
        try:
            for command_list in reversed(self._lists.values()):
                finished += self.poller.finished(command_list)
        finally:
            retire(finished)

    def give_up_lists(self) -> list[Event]:
        self.poller.close()
        events = []
        while self._lists:
            _, command_list = self._lists.popitem()
            events += self.steps.idleness.take_last_events(self, command_list)
            self.shelve(command_list)
        return events

    def native(self) -> ZeCommandList:
        with self.lock:
            return self._next_list(False).ze

    def shelve(self, command_list: CommandList) -> None:
        self.context.lists.put(self.device, command_list)

    def warm_up(self) -> None:
        for is_copy, rotation in enumerate(self.rotations):
            for _ in rotation.engines:
                self._next_list(bool(is_copy))

    def engines_are_idle(self) -> bool:
        # The events of an in-order discard queue are reset at once, so they cannot tell.
        return not self.in_order and all(
            event.ask_driver()
            for each in self.lists_on_busy_engines()
            for event in reversed(each.events)
        )

    def _key(self, engine: Engine) -> tuple[Engine, object]:
        per_thread = self.settings.immediate_mode == _PER_THREAD
        return engine, self.context.backend.machine.host.current_thread if per_thread else None

    def _stays_on_list(self, is_copy: bool) -> bool:
        return self._lists.get(self._key(self.rotations[is_copy].peek())) is self.last_list

    def _next_list(self, is_copy: bool) -> CommandList:
        key = self._key(self.rotations[is_copy].take())
        command_list = self._lists.get(key)
        if command_list is None:
            command_list = self._lists[key] = self._obtain_list(key[0], is_copy)
        return command_list

    def _obtain_list(self, engine: Engine, is_copy: bool) -> CommandList:
        kind = ListKind(engine.ordinal, self.in_order_lists, (engine.slot, self.priority))
        if cached := self.context.lists.take(self.device, is_copy, lambda _, other: other == kind):
            return CommandList(cached[0], kind, engine, is_copy)
        flags = bool(engine.slot) * CommandQueueFlag.EXPLICIT_ONLY
        flags |= self.in_order_lists * CommandQueueFlag.IN_ORDER
        mode = CommandQueueMode.ASYNCHRONOUS
        created = self.driver.command_list_create_immediate(
            self.context.ze, self.device.ze, *engine, flags, mode, self.priority
        )
        return CommandList(created, kind, engine, is_copy)


def wait_for_last(queue: ImmediateQueue, last: ZeEvent) -> None:
    """The lock is kept, so that nothing is added that the cleanup would take as finished."""
    queue.driver.event_host_synchronize(last)


def wait_for_list(queue: ImmediateQueue, command_list: CommandList) -> int:
    """Return the position up to which the list has finished. Other threads may append meanwhile."""
    covered = command_list.appended
    with unlocked(queue.lock, queue.settings.unlock_to_wait):
        queue.driver.command_list_host_synchronize(command_list.ze)
    return covered
