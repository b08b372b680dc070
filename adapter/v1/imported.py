"""v1's queues around the program's own driver list or queue. They use no other engine."""

from typing import TYPE_CHECKING

from adapter.api.types import QueueFlag
from adapter.common.device import Device, Engine
from adapter.pooling.strategy import EventKind
from adapter.v1.batched import BatchedQueue
from adapter.v1.immediate import ImmediateQueue
from adapter.v1.lists import CommandList, ListKind, Rotation
from l0sim import CommandQueueFlag, ZeCommandList, ZeCommandQueue

if TYPE_CHECKING:
    from adapter.v1.context import Context


class ImportedImmediateQueue(ImmediateQueue):
    def __init__(
        self, context: "Context", device: Device, flags: QueueFlag, ze: ZeCommandList, owned: bool
    ) -> None:
        super().__init__(context, device, flags, 0)
        driver = self.driver
        engine = Engine(
            driver.command_list_get_ordinal(ze), driver.command_list_immediate_get_index(ze)
        )
        if not self.steps.imported_list_is_in_order(self, ze):
            self.in_order_lists = self.interrupts = False
            self.event_kind = EventKind.REGULAR
        self.rotations = Rotation([engine]), Rotation([])
        kind = ListKind(engine.ordinal, self.in_order_lists)
        self._lists[self._key(engine)] = CommandList(ze, kind, engine, False)
        self._owned = owned

    def shelve(self, command_list: CommandList) -> None:
        if self._owned:
            self.driver.command_list_destroy(command_list.ze)

    def _key(self, engine: Engine) -> tuple[Engine, object]:
        return engine, None


class ImportedBatchedQueue(BatchedQueue):
    def __init__(
        self, context: "Context", device: Device, flags: QueueFlag, ze: ZeCommandQueue, owned: bool
    ) -> None:
        super().__init__(context, device, flags, 0)
        driver = self.driver
        engine = Engine(driver.command_queue_get_ordinal(ze), driver.command_queue_get_index(ze))
        self.rotations = Rotation([engine]), Rotation([])
        self._ze_queues[engine] = ze
        self._owned = owned

    def destroy(self) -> None:
        if not self._owned:
            self._ze_queues.clear()
        super().destroy()


def imported_list_is_in_order(queue: ImmediateQueue, ze: ZeCommandList) -> bool:
    return CommandQueueFlag.IN_ORDER in queue.driver.command_list_immediate_get_flags(ze)
