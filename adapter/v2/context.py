"""v2's context, which owns the event pools and the list cache, and puts queues together."""

from collections.abc import Callable, Sequence
from functools import partial

from adapter.api import handles
from adapter.api.types import MemFlag, NativeProperties, QueueFlag
from adapter.common import context
from adapter.common.backend import Backend
from adapter.common.buffer import create_buffer
from adapter.common.device import Device
from adapter.common.imported import import_event
from adapter.common.program import Program
from adapter.common.queue import priority_of
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy
from adapter.pooling.upstream import QueuePools
from adapter.steps import step
from adapter.v2.batched import Batched
from adapter.v2.buffer import new_storage
from adapter.v2.command_buffer import CommandBuffer
from adapter.v2.dispatch import Dispatch
from adapter.v2.event import reusable_event
from adapter.v2.graph import Graph, Graphs
from adapter.v2.in_order import InOrder, OnImportedList
from adapter.v2.lists import ImmediateKind, ListCache, QueueLists, importable
from adapter.v2.ordered_memory import OrderedMemory
from adapter.v2.out_of_order import OutOfOrder
from adapter.v2.planning import PLANNERS
from adapter.v2.providers import Providers, counter_events
from adapter.v2.queue import Queue
from adapter.v2.queue_memory import queue_memory
from l0sim import CommandQueueMode, KernelCode, Pointer, ZeEvent

_OUT_OF_ORDER = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE


@step
def event_cache(source: EventSource) -> PoolStrategy:
    """Make a context's pooling strategy."""
    return QueuePools(source)


@step
def queue_kinds() -> QueueFlag:
    """Return the flags that have a kind of queue to themselves."""
    return _OUT_OF_ORDER | QueueFlag.SUBMISSION_BATCHED


@step
def has_graphs(extensions: Sequence[str]) -> bool:
    """Whether graphs can be captured, on a driver with those extensions."""
    return any("record_replay_graph" in name for name in extensions)


@step
def hints_at_offload(extensions: Sequence[str], driver: tuple[int, ...]) -> bool:
    """By the driver's extensions and version, whether lists get the flag for copy offload."""
    return True


class Context(context.Context):
    planners = PLANNERS
    ordered_memory = OrderedMemory

    def __init__(self, backend: Backend, devices: Sequence[handles.Device]) -> None:
        super().__init__(backend, devices)
        driver, steps = backend.driver, backend.steps
        singly = "zexCounterBasedEventCreate2" not in driver.missing_functions
        natives = [device.ze for device in self.devices]
        self.source = Providers(backend.machine, self.ze, natives, *steps[counter_events](singly))
        self.events = steps[event_cache](self.source)
        offload = steps[hints_at_offload](driver.extensions, driver.version)
        offload = offload and not backend.settings.no_copy_offload
        self._lists = ListCache(self.driver, self.ze, backend.lock("list cache lock"), offload)
        self._queue_memory = steps[queue_memory]()
        self._graphs = Graphs(self, steps[has_graphs](driver.extensions))

    def create_queue(
        self, device: handles.Device, flags: QueueFlag, compute_index: int | None
    ) -> Queue:
        if self.backend.settings.force_batched:
            flags = flags & ~QueueFlag.SUBMISSION_IMMEDIATE | QueueFlag.SUBMISSION_BATCHED
        heeded = flags & self.backend.steps[queue_kinds]()
        dispatch: type[Dispatch] = OutOfOrder if _OUT_OF_ORDER in heeded else InOrder
        if QueueFlag.SUBMISSION_BATCHED in heeded:
            dispatch = Batched
        return self._queue(device, flags, compute_index, dispatch)

    def import_queue(
        self, native: handles.NativeQueue, device: handles.Device, flags: QueueFlag, owned: bool
    ) -> Queue:
        ze = importable(native, self.driver, self.backend.steps)
        return self._queue(device, flags, None, partial(OnImportedList, ze, owned))

    def import_event(
        self, native: ZeEvent | None, properties: NativeProperties | None
    ) -> handles.Event:
        return import_event(self, native, properties)

    def create_event(self, device: handles.Device, profiling: bool) -> handles.Event:
        return reusable_event(self, self.own_device(device), profiling)

    def create_buffer(self, flags: MemFlag, size: int, host: Pointer | None) -> handles.Buffer:
        return create_buffer(self.backend.steps[new_storage](self, size), flags, host)

    def create_program(self, il: bytes | Sequence[KernelCode]) -> handles.Program:
        return Program(self, il)

    def create_command_buffer(
        self, device: handles.Device, traits: handles.CommandBufferTraits
    ) -> handles.CommandBuffer:
        self.backend.require_appended_lists()
        return CommandBuffer(self, self._lists, self.own_device(device), traits)

    def create_graph(self) -> Graph:
        self._graphs.require()
        return self._graphs.wrap(self.driver.graph_create(self.ze))

    def copy_now(self, device: Device, destination: Pointer, source: Pointer, size: int) -> None:
        kind = ImmediateKind(device, CommandQueueMode.SYNCHRONOUS)
        command_list = self._lists.take(kind)
        try:
            self.driver.command_list_append_memory_copy(command_list, destination, source, size)
        finally:
            self._lists.put(kind, command_list)

    def close_lists(self) -> None:
        self._lists.close()

    def _queue(
        self,
        device: handles.Device,
        flags: QueueFlag,
        compute_index: int | None,
        dispatch: Callable[[Queue], Dispatch],
    ) -> Queue:
        own = self.own_device(device)
        kind = ImmediateKind(own, CommandQueueMode.ASYNCHRONOUS, priority_of(flags), compute_index)
        lists = QueueLists(self.driver, self._lists, kind, self._graphs.available)
        # A batched queue is in-order whatever its flags say.
        in_order = dispatch is Batched or _OUT_OF_ORDER not in flags
        queue = Queue(
            self,
            own,
            flags,
            in_order,
            self.planners,
            self._graphs,
            lists,
            self._queue_memory,
            dispatch,
        )
        if queue.dispatch.batches:
            self.note_batching(queue)
        return queue
