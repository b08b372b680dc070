"""The lists of an immediate queue: one for each engine, made at first use."""

from collections.abc import Callable, Sequence
from functools import partial

from adapter.common.device import Engine
from adapter.common.locks import unlocked
from adapter.steps import step
from adapter.v1 import barriers, discard
from adapter.v1.core import QueueCore
from adapter.v1.driver_queues import DriverQueues
from adapter.v1.engines import Rotations
from adapter.v1.event import Event, Waited
from adapter.v1.idleness import idleness
from adapter.v1.list_cache import ListCache
from adapter.v1.lists import CommandList, ListKind, Lists, retire
from adapter.v1.polling import Poller
from l0sim import (
    CommandQueueFlag,
    CommandQueueMode,
    ZeCommandList,
    ZeCommandQueue,
    ZeEvent,
    ZeResult,
)

_PER_THREAD = 2


class ImmediateLists(Lists):
    def __init__(self, cache: ListCache, rotations: Rotations, queue: QueueCore) -> None:
        self._cache = cache
        self._rotations = rotations
        self._queue = queue
        self._driver, self._steps = queue.driver, queue.steps
        self._mode = queue.mode
        self._idleness = queue.steps[idleness](queue.mode)
        self._poller = Poller(queue)
        self._always_block = queue.settings.always_block
        self._per_thread = queue.settings.immediate_mode == _PER_THREAD
        self._host = queue.context.backend.machine.host
        self._lists: dict[tuple[Engine, object], CommandList] = {}
        """By engine, and by thread if each has its own."""
        self._ze_queues = DriverQueues(rotations, queue)
        """Only command buffers need these."""

    def acquire(self, is_copy: bool, batchable: bool, waits: list[Waited]) -> CommandList:
        command_list = self._next_list(is_copy)
        if len(command_list.events) >= self._poller.threshold:
            retire(self._poller.finished_at_threshold(command_list))
        if self._mode.reuses_discarded:
            discard.enter_list(self._queue, command_list, waits)
        if self._queue.active_barriers:
            barriers.follow_active_barriers(self._queue, command_list)
        return command_list

    def on_busy_engines(self) -> Sequence[CommandList]:
        return sorted(self._lists.values(), key=lambda each: (each.is_copy, each.engine))

    def submit(self, command_list: CommandList, blocking: bool, batchable: bool) -> None:
        self._queue.note_submission(command_list)
        if blocking or self._always_block:
            self.synchronize()

    def submit_together(self, lists: Sequence[CommandList]) -> None:
        for command_list in lists:
            self.submit(command_list, False, False)

    def prepare_switch(self, is_copy: bool) -> None:
        last_list = self._queue.last_list
        if self._mode.reuses_discarded and last_list and not self._stays_on_list(is_copy):
            self._steps[discard.leave_list](self._queue, last_list)

    def keeps_order(self, is_copy: bool) -> bool:
        if not self._mode.in_order_lists:
            return False
        return self._queue.last_list is None or self._stays_on_list(is_copy)

    def drain(self) -> None:
        self.synchronize()

    def synchronize(self) -> None:
        last, passed = self._queue.last, self._queue.active_barriers
        if last is None:
            is_doubtful = self._idleness.may_be_busy()
            for command_list in self.on_busy_engines() if is_doubtful else ():
                if command_list.events:
                    _wait_unlocked(self._queue, command_list)
        elif self._mode.in_order and not last.discarded:
            self._steps[wait_for_last](self._queue, last.ze)
            for command_list in self.on_busy_engines():
                retire(command_list.take_events())
        else:
            for command_list in self.on_busy_engines():
                covered = self._steps[wait_for_list](self._queue, command_list)
                retire(command_list.take_events(covered))
                self._poller.note_finished(command_list, covered)
        if self._queue.last is last:
            self._queue.last = None
        self._queue.timestamps.note_idle()
        barriers.forget_barriers(self._queue, passed)

    def wait_for_engines(self) -> None:
        for command_list in self.on_busy_engines():
            self._driver.command_list_host_synchronize(command_list.ze)

    def reclaim(self) -> None:
        # Upstream's hash map gives the newest list first, and the order decides what is reused.
        finished: list[Event] = []
        try:
            for command_list in reversed(self._lists.values()):
                finished += self._poller.finished(command_list)
        finally:
            retire(finished)

    def give_up(self) -> list[Event]:
        self._poller.close()
        events = []
        while self._lists:
            _, command_list = self._lists.popitem()
            events += self._idleness.take_last_events(command_list, self._poller)
            self.shelve(command_list)
        return events

    def native(self) -> ZeCommandList:
        return self._next_list(False).ze

    def driver_queue(self, is_copy: bool, engine: Engine | None = None) -> ZeCommandQueue:
        return self._ze_queues[self._ze_queues.pick(is_copy, engine)]

    def destroy(self) -> None:
        self._ze_queues.destroy()

    def shelve(self, command_list: CommandList) -> None:
        self._cache.put(self._queue.device, command_list)

    def warm_up(self) -> None:
        for is_copy, rotation in enumerate(self._rotations):
            for _ in range(len(rotation)):
                self._next_list(bool(is_copy))

    def engines_are_idle(self) -> bool:
        lists = self.on_busy_engines()
        if self._mode.in_order:
            return self._steps[reset_events_are_idle](self._queue, lists)
        return all(event.ask_driver() for each in lists for event in reversed(each.events))

    def _stays_on_list(self, is_copy: bool) -> bool:
        key = self._rotations[is_copy][0], self._per_thread and self._host.current_thread
        return self._lists.get(key) is self._queue.last_list

    def _next_list(self, is_copy: bool) -> CommandList:
        rotation = self._rotations[is_copy]
        key = rotation[0], self._per_thread and self._host.current_thread
        rotation.rotate(-1)
        command_list = self._lists.get(key)
        if command_list is None:
            command_list = self._lists[key] = self._obtain_list(key[0], is_copy)
        return command_list

    def _obtain_list(self, engine: Engine, is_copy: bool) -> CommandList:
        queue, mode = self._queue, self._mode
        kind = ListKind(engine.ordinal, mode.in_order_lists, (engine.slot, mode.priority))
        suits = partial(self._steps[serves_as], kind)
        with self._cache.taking(queue.device, is_copy, lambda _, other: suits(other)) as cached:
            if cached:
                return CommandList(*cached, engine, is_copy)
        flags = bool(engine.slot) * CommandQueueFlag.EXPLICIT_ONLY
        flags |= mode.in_order_lists * CommandQueueFlag.IN_ORDER
        where = queue.context.ze, queue.device.ze, *engine
        create = partial(
            self._driver.command_list_create_immediate,
            *(*where, flags, CommandQueueMode.ASYNCHRONOUS, mode.priority),
        )
        return CommandList(self._steps[new_list](create), kind, engine, is_copy)


@step
def serves_as(wanted: ListKind, cached: ListKind) -> bool:
    """An immediate list is tied to its engine."""
    return cached == wanted


@step
def new_list(create: Callable[[], ZeCommandList]) -> ZeCommandList:
    """If the driver refuses, the command fails and the next one asks again."""
    return create()


@step
def reset_events_are_idle(queue: QueueCore, lists: Sequence[CommandList]) -> bool:
    """The events of an in-order discard queue are reset at once, so its lists must be asked."""
    synchronize = queue.driver.command_list_host_synchronize
    return all(synchronize(each.ze, 0) is ZeResult.SUCCESS for each in lists)


@step
def wait_for_last(queue: QueueCore, last: ZeEvent) -> None:
    """The lock is kept, so that nothing is added that the cleanup would take as finished."""
    queue.driver.event_host_synchronize(last)


@step
def wait_for_list(queue: QueueCore, command_list: CommandList) -> int:
    """Return the position up to which the list has finished. Other threads may append meanwhile."""
    covered = command_list.appended
    _wait_unlocked(queue, command_list)
    return covered


def _wait_unlocked(queue: QueueCore, command_list: CommandList) -> None:
    unlock = queue.settings.unlock_to_wait
    with queue.may_fail_unlocked(unlock), unlocked(queue.lock, unlock):
        queue.driver.command_list_host_synchronize(command_list.ze)
