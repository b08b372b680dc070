"""The lists of a queue around the program's own driver list or queue. They use no other engine."""

from adapter.common.device import Engine
from adapter.steps import step
from adapter.v1.batched import BatchedLists
from adapter.v1.core import QueueCore
from adapter.v1.engines import rotations_over
from adapter.v1.event import Event
from adapter.v1.immediate import ImmediateLists
from adapter.v1.list_cache import ListCache
from adapter.v1.lists import CommandList, ListKind
from adapter.v1.mode import QueueMode
from l0sim import CommandQueueFlag, Driver, ZeCommandList, ZeCommandQueue


@step
def imported_list_is_in_order(driver: Driver, ze: ZeCommandList, queue_is_in_order: bool) -> bool:
    """Only the driver knows: the program may have given the queue other flags than the list."""
    return CommandQueueFlag.IN_ORDER in driver.command_list_immediate_get_flags(ze)


@step
def imported_list_counts(would_be_immediate: bool) -> bool:
    """An immediate list may have counter-based events, whatever the device's default is."""
    return True


@step
def keeps_imported_list(mode: QueueMode) -> bool:
    """What the program appends to its own list must stay in order with the queue's commands."""
    return True


class ImportedList(ImmediateLists):
    def __init__(
        self, cache: ListCache, engine: Engine, ze: ZeCommandList, owned: bool, queue: QueueCore
    ) -> None:
        super().__init__(cache, rotations_over([engine]), queue)
        kind = ListKind(engine.ordinal, queue.mode.in_order_lists)
        self._per_thread = False
        self._imported = CommandList(ze, kind, engine, False)
        if queue.steps[keeps_imported_list](queue.mode):
            self._lists[engine, False] = self._imported
        self._owned = owned

    def give_up(self) -> list[Event]:
        events = super().give_up()
        if self._owned:
            self._driver.command_list_destroy(self._imported.ze)
        return events

    def shelve(self, command_list: CommandList) -> None:
        if command_list is not self._imported:
            super().shelve(command_list)


class ListsOnImportedQueue(BatchedLists):
    def __init__(
        self, cache: ListCache, engine: Engine, ze: ZeCommandQueue, owned: bool, queue: QueueCore
    ) -> None:
        super().__init__(cache, rotations_over([engine]), queue)
        self._ze_queues.adopt(engine, ze, owned)
