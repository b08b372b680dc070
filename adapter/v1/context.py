"""v1's context, which owns the event cache and the list cache."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from adapter.api import handles
from adapter.api.types import QueueFlag, UrError, UrResult
from adapter.common import context
from adapter.common.device import Device
from adapter.common.failures import on_failure
from adapter.v1.batched import BatchedQueue
from adapter.v1.command_buffer import CommandBuffer
from adapter.v1.immediate import ImmediateQueue
from adapter.v1.imported import ImportedBatchedQueue, ImportedImmediateQueue
from adapter.v1.lists import ListCache
from adapter.v1.queue import Queue
from adapter.v1.slots import Slots
from l0sim import CommandQueueMode, Pointer, ZeCommandQueue

if TYPE_CHECKING:
    from adapter.v1.backend import Backend


class Context(context.Context):
    backend: "Backend"

    def __init__(self, backend: "Backend", devices: Sequence[handles.Device]) -> None:
        super().__init__(backend, devices)
        settings = backend.settings
        natives = [device.ze for device in self.devices]
        self.open_events(Slots(backend.machine, self.ze, natives, settings, backend.steps))
        self._synchronous_lock = backend.lock("synchronous list lock")
        self.lists = ListCache(backend.lock("list cache lock"))
        device = self.devices[0]
        may_copy = device.copy_engines and settings.copy_engines != range(0)
        engine = (device.copy_engines if may_copy else device.compute_engines)[0]
        flags = backend.has_counter_events * backend.in_order_lists * backend.steps.in_order_flag
        with on_failure(self.driver.context_destroy, self.ze):
            self.synchronous_list = self.driver.command_list_create_immediate(
                self.ze, device.ze, *engine, flags, CommandQueueMode.SYNCHRONOUS
            )

    def create_queue(
        self, device: handles.Device, flags: QueueFlag, compute_index: int | None
    ) -> Queue:
        own = self.own_device(device)
        immediate = QueueFlag.SUBMISSION_IMMEDIATE in flags or (
            QueueFlag.SUBMISSION_BATCHED not in flags and self.backend.immediate_by_default(own)
        )
        queue = (ImmediateQueue if immediate else BatchedQueue)(self, own, flags, compute_index)
        if self.backend.settings.eager_init:
            with on_failure(queue.release):
                queue.warm_up()
        return queue

    def import_queue(
        self, native: handles.NativeQueue, device: handles.Device, flags: QueueFlag, owned: bool
    ) -> Queue:
        own = self.own_device(device)
        if isinstance(native, ZeCommandQueue):
            return ImportedBatchedQueue(self, own, flags, native, owned)
        if not self.driver.command_list_is_immediate(native):
            raise UrError(UrResult.INVALID_VALUE, f"{native} is a regular list")
        return ImportedImmediateQueue(self, own, flags, native, owned)

    def create_command_buffer(self, device: handles.Device, in_order: bool) -> CommandBuffer:
        return self.backend.steps.command_buffer(self, self.own_device(device), in_order)

    def copy_now(self, device: Device, destination: Pointer, source: Pointer, size: int) -> None:
        with self._synchronous_lock:
            copy = self.driver.command_list_append_memory_copy
            copy(self.synchronous_list, destination, source, size)

    def close_lists(self) -> None:
        for command_list in (self.synchronous_list, *self.lists.everything()):
            self.driver.command_list_destroy(command_list)
