"""v2's context, which owns the event pools and the list cache."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from adapter.api import handles
from adapter.api.types import QueueFlag, UrError, UrResult
from adapter.common import context
from adapter.common.device import Device
from adapter.common.providers import Providers
from adapter.v2.batched import BatchedQueue
from adapter.v2.command_buffer import CommandBuffer
from adapter.v2.graph import Graph
from adapter.v2.in_order import ImportedQueue, InOrderQueue
from adapter.v2.lists import ImmediateKind, ListCache
from adapter.v2.out_of_order import OutOfOrderQueue
from adapter.v2.queue import Queue
from l0sim import CommandQueueFlag, CommandQueueMode, Pointer, ZeCommandList, ZeGraph

if TYPE_CHECKING:
    from adapter.v2.backend import Backend

_APPENDED_LISTS = "ZE_experimental_immediate_command_list_append"


class Context(context.Context):
    backend: "Backend"
    imported_queue = ImportedQueue
    may_capture = False
    """Whether a capture has been begun in it, or the program has had a list to begin one on."""

    def __init__(self, backend: "Backend", devices: Sequence[handles.Device]) -> None:
        super().__init__(backend, devices)
        singly = "zexCounterBasedEventCreate2" not in backend.driver.missing_functions
        natives = [device.ze for device in self.devices]
        self.open_events(Providers(backend.machine, self.ze, natives, singly))
        offload = backend.steps.hints_at_offload(backend.driver.extensions, backend.driver.version)
        offload = offload and not backend.settings.no_copy_offload
        self.lists = ListCache(self.driver, self.ze, backend.lock("list cache lock"), offload)
        self.graphs: dict[ZeGraph, Graph] = {}

    def create_queue(
        self, device: handles.Device, flags: QueueFlag, compute_index: int | None
    ) -> Queue:
        if self.backend.settings.force_batched:
            flags = flags & ~QueueFlag.SUBMISSION_IMMEDIATE | QueueFlag.SUBMISSION_BATCHED
        kind = self.queue_kind(flags & self.backend.steps.queue_kinds)
        return self._opened(kind(self, self.own_device(device), flags, compute_index))

    def queue_kind(self, flags: QueueFlag) -> type[Queue]:
        if QueueFlag.SUBMISSION_BATCHED in flags:
            return BatchedQueue
        return OutOfOrderQueue if QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE in flags else InOrderQueue

    def import_queue(
        self, native: handles.NativeQueue, device: handles.Device, flags: QueueFlag, owned: bool
    ) -> Queue:
        ze = self.driver
        if not (
            isinstance(native, ZeCommandList)
            and ze.command_list_is_immediate(native)
            and CommandQueueFlag.IN_ORDER in ze.command_list_immediate_get_flags(native)
        ):
            reason = f"only an in-order immediate list can be imported, which {native} is not"
            raise UrError(UrResult.UNSUPPORTED_FEATURE, reason)
        return self._opened(
            self.imported_queue(self, self.own_device(device), flags, native, owned)
        )

    def create_command_buffer(
        self, device: handles.Device, in_order: bool
    ) -> handles.CommandBuffer:
        self.require_appended_lists()
        return CommandBuffer(self, self.own_device(device), in_order)

    def create_graph(self) -> Graph:
        self.require_graphs()
        return self.graph_of(self.driver.graph_create(self.ze))

    def graph_of(self, ze: ZeGraph) -> Graph:
        if ze not in self.graphs:
            self.graphs[ze] = Graph(self, ze)
        return self.graphs[ze]

    def require_graphs(self) -> None:
        if not self.backend.has_graphs:
            raise UrError(UrResult.UNSUPPORTED_FEATURE, "the driver has no graph extension")

    def require_appended_lists(self) -> None:
        if _APPENDED_LISTS not in self.backend.driver.extensions:
            raise UrError(UrResult.UNSUPPORTED_FEATURE, f"the driver lacks {_APPENDED_LISTS}")

    def reaches(self, device: Device, home: Device) -> bool:
        return self.can_copy(device, home)

    def copy_now(self, device: Device, destination: Pointer, source: Pointer, size: int) -> None:
        kind = ImmediateKind(device, CommandQueueMode.SYNCHRONOUS)
        command_list = self.lists.take(kind)
        try:
            self.driver.command_list_append_memory_copy(command_list, destination, source, size)
        finally:
            self.lists.put(kind, command_list)

    def close_lists(self) -> None:
        self.lists.close()

    def _opened(self, queue: Queue) -> Queue:
        try:
            queue.open()
        except Exception:
            queue.close()
            raise
        self.hold()
        return queue
