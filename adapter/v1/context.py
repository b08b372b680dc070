"""v1's context, which owns the event cache and the list cache, and puts queues together."""

from collections.abc import Sequence
from functools import partial

from adapter.api import handles
from adapter.api.types import MemFlag, NativeProperties, QueueFlag, UrError, UrResult
from adapter.common import context
from adapter.common.backend import Backend
from adapter.common.buffer import create_buffer
from adapter.common.device import Device, Engine
from adapter.common.failures import on_failure
from adapter.common.imported import KEY_WITH_TIMESTAMPS, import_event
from adapter.common.program import Program
from adapter.pooling.strategy import PoolStrategy
from adapter.pooling.upstream import KeyedFifo, NoCache
from adapter.steps import step
from adapter.v1.batched import BatchedLists
from adapter.v1.buffer import Storage
from adapter.v1.command_buffer import CommandBuffer
from adapter.v1.engines import allowed_engines, may_copy
from adapter.v1.immediate import ImmediateLists
from adapter.v1.imported import (
    ImportedList,
    ListsOnImportedQueue,
    imported_list_counts,
    imported_list_is_in_order,
)
from adapter.v1.list_cache import ListCache
from adapter.v1.mode import Modes
from adapter.v1.native_event import NativeEvent
from adapter.v1.ordered_memory import OrderedMemory
from adapter.v1.queue import Queue
from adapter.v1.slots import Slots
from l0sim import (
    CommandQueueFlag,
    CommandQueueMode,
    KernelCode,
    Pointer,
    ZeCommandList,
    ZeCommandQueue,
    ZeEvent,
)


@step
def event_cache(slots: Slots) -> PoolStrategy:
    """Make a context's pooling strategy."""
    return KeyedFifo(slots)


@step
def no_cache(slots: Slots) -> PoolStrategy:
    """Make a context's pooling strategy under `UR_L0_DISABLE_EVENTS_CACHING`."""
    return NoCache(slots)


@step
def in_order_flag() -> int:
    """Return the flag that makes the context's own list in-order."""
    return CommandQueueFlag.IN_ORDER


@step
def own_list_reaches(context: context.Context, device: Device) -> bool:
    """The context's own list is on its first device, which may not be a peer of `device`."""
    return context.can_copy(context.devices[0], device)


class Context(context.Context):
    ordered_memory = OrderedMemory

    def __init__(self, backend: Backend, modes: Modes, devices: Sequence[handles.Device]) -> None:
        super().__init__(backend, devices)
        self._modes = modes
        settings, steps = backend.settings, backend.steps
        natives = [device.ze for device in self.devices]
        self.source = slots = Slots(backend.machine, self.ze, natives, settings, steps)
        self.events = steps[no_cache if settings.no_event_cache else event_cache](slots)
        self._synchronous_lock = backend.lock("synchronous list lock")
        self.idle_lists = ListCache(backend.lock("list cache lock"))
        device = self.devices[0]
        engine = (device.copy_engines if may_copy(settings, device) else device.compute_engines)[0]
        flags = modes.has_counter_events * modes.in_order_lists * steps[in_order_flag]()
        with on_failure(self.driver.context_destroy, self.ze):
            self._synchronous_list = self.driver.command_list_create_immediate(
                self.ze, device.ze, *engine, flags, CommandQueueMode.SYNCHRONOUS
            )

    def create_queue(
        self, device: handles.Device, flags: QueueFlag, compute_index: int | None
    ) -> Queue:
        own, settings = self.own_device(device), self.backend.settings
        by_default = self._modes.immediate_by_default(own)
        immediate = self._modes.is_immediate(flags, own)
        rotations = allowed_engines(settings, own, compute_index, by_default)
        lists = partial(ImmediateLists if immediate else BatchedLists, self.idle_lists, rotations)
        mode = self._modes.choose(flags, immediate)
        queue = Queue(self, own, flags, mode, lists, has_copy_engines=bool(rotations[True]))
        if not immediate:
            self.note_batching(queue)
        if settings.eager_init:
            with on_failure(queue.release):
                queue.core.lists.warm_up()
        return queue

    def import_queue(
        self, native: handles.NativeQueue, device: handles.Device, flags: QueueFlag, owned: bool
    ) -> Queue:
        if isinstance(native, ZeCommandQueue):
            return self._around_queue(native, self.own_device(device), flags, owned)
        return self._around_list(native, self.own_device(device), flags, owned)

    def import_event(
        self, native: ZeEvent | None, properties: NativeProperties | None
    ) -> handles.Event:
        return import_event(self, native, properties, NativeEvent, KEY_WITH_TIMESTAMPS)

    def create_buffer(self, flags: MemFlag, size: int, host: Pointer | None) -> handles.Buffer:
        return create_buffer(Storage(self, size), flags, host)

    def create_program(self, il: bytes | Sequence[KernelCode]) -> handles.Program:
        return Program(self, il)

    def create_command_buffer(
        self, device: handles.Device, traits: handles.CommandBufferTraits
    ) -> handles.CommandBuffer:
        return CommandBuffer(self, self.own_device(device), traits)

    def has_list_for(self, device: Device) -> bool:
        """Whether its own list can use the memory and the events of `device`."""
        return self.backend.steps[own_list_reaches](self, device)

    def copy_now(self, device: Device, destination: Pointer, source: Pointer, size: int) -> None:
        ze = self.driver
        if self.has_list_for(device):
            with self._synchronous_lock:
                ze.command_list_append_memory_copy(
                    self._synchronous_list, destination, source, size
                )
            return
        own = ze.command_list_create_immediate(
            self.ze, device.ze, mode=CommandQueueMode.SYNCHRONOUS
        )
        try:
            ze.command_list_append_memory_copy(own, destination, source, size)
        finally:
            ze.command_list_destroy(own)

    def wait_now(self, events: Sequence[ZeEvent]) -> None:
        """Wait for events that the host cannot see."""
        with self._synchronous_lock:
            self.driver.command_list_append_wait_on_events(self._synchronous_list, events)

    def close_lists(self) -> None:
        for command_list in (self._synchronous_list, *self.idle_lists.everything()):
            self.driver.command_list_destroy(command_list)

    def _around_queue(
        self, ze: ZeCommandQueue, device: Device, flags: QueueFlag, owned: bool
    ) -> Queue:
        driver = self.driver
        engine = Engine(driver.command_queue_get_ordinal(ze), driver.command_queue_get_index(ze))
        lists = partial(ListsOnImportedQueue, self.idle_lists, engine, ze, owned)
        queue = Queue(self, device, flags, self._modes.choose(flags, False), lists)
        self.note_batching(queue)
        return queue

    def _around_list(
        self, ze: ZeCommandList, device: Device, flags: QueueFlag, owned: bool
    ) -> Queue:
        driver = self.driver
        if not driver.command_list_is_immediate(ze):
            raise UrError(UrResult.INVALID_VALUE, f"{ze} is a regular list")
        engine = Engine(
            driver.command_list_get_ordinal(ze), driver.command_list_immediate_get_index(ze)
        )
        in_order = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE not in flags
        can_order = self.backend.steps[imported_list_is_in_order](driver, ze, in_order)
        lists = partial(ImportedList, self.idle_lists, engine, ze, owned)
        may_count = self.backend.steps[imported_list_counts](
            self._modes.is_immediate(flags, device)
        )
        mode = self._modes.choose(flags, True, can_order, may_count)
        return Queue(self, device, flags, mode, lists)
