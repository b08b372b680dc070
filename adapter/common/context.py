"""What a context is in every Python adapter: a driver context, its events and its memory."""

import itertools
from abc import abstractmethod
from collections.abc import Sequence
from typing import cast

from adapter.api import handles
from adapter.api.types import UrError, UrResult
from adapter.common.backend import Backend
from adapter.common.device import Device
from adapter.common.failures import wind_down
from adapter.common.ordered_memory import FreedBlock, OrderedMemory
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy
from adapter.steps import step
from l0sim import FreePolicy, MemoryType, Pointer, ZeContext, ZeError, ZeResult, format_bytes


class Context(handles.Context):
    """Its queues and programs hold it, so the order of a program's releases does not matter."""

    source: EventSource
    events: PoolStrategy
    """The strategy over `source`. A subclass makes both."""
    ordered_memory: type[OrderedMemory]

    def __init__(self, backend: Backend, devices: Sequence[handles.Device]) -> None:
        self.context = self
        self.backend = backend
        self.driver = backend.ze
        self.heap = backend.heap
        self.devices = cast(list[Device], list(dict.fromkeys(devices)))
        self.ze = self.driver.context_create()
        self.usm: dict[Pointer, int] = {}
        """What the program has allocated, numbered in that order."""
        self.freed_blocks: list[FreedBlock] = []
        """What its queues have freed in their order, and have yet to give back."""
        self._next_number = itertools.count().__next__
        self._queues: list[handles.Queue] = []
        self._most_queues = 0
        """With more, the destroyed ones are dropped, which keeps that linear."""
        self._batching: list[handles.Queue] = []

    @property
    def shares_host_memory(self) -> bool:
        """Whether its only device is an integrated one."""
        return len(self.devices) == 1 and self.devices[0].is_integrated

    @abstractmethod
    def copy_now(self, device: Device, destination: Pointer, source: Pointer, size: int) -> None:
        """Copy on a synchronous list."""

    @abstractmethod
    def close_lists(self) -> None: ...

    def release(self) -> None:
        self.backend.steps[release_context](self)

    @property
    def has_queues(self) -> bool:
        """A queue's release waits for its commands, so without one nothing is pending."""
        return not all(queue.destroyed for queue in self._queues)

    def note_queue(self, queue: handles.Queue) -> None:
        self._queues.append(queue)
        if len(self._queues) > self._most_queues:
            self._queues = [*_alive(self._queues)]
            self._most_queues = 2 * len(self._queues)

    def note_batching(self, queue: handles.Queue) -> None:
        """Note a queue that holds commands back, which the driver then knows nothing of."""
        self._batching = [*_alive(self._batching), queue]

    def submit_batches(self) -> None:
        for queue in self._batching:
            if not queue.destroyed and queue.held:
                queue.hold()
                try:
                    wind_down(queue.flush)
                finally:
                    queue.drop()

    def can_copy(self, device: Device, owner: Device) -> bool:
        """Whether a command on `device` may touch the memory of `owner`."""
        return device.root is owner.root or self.driver.device_can_access_peer(device.ze, owner.ze)

    def native(self) -> ZeContext:
        return self.ze

    def own_device(self, device: handles.Device) -> Device:
        """Return `device` if it, or the card that it is a tile of, is in this context."""
        assert isinstance(device, Device)
        if device not in self.devices and device.root not in self.devices:
            raise UrError(UrResult.INVALID_DEVICE, f"{device} is not in {self}")
        return device

    def create_pool(self, device: handles.Device | None) -> "UsmPool":
        return UsmPool(self)

    def allocate(
        self,
        memory_type: MemoryType,
        size: int,
        device: handles.Device | None,
        pool: handles.UsmPool | None = None,
    ) -> Pointer:
        pointer = self.obtain(memory_type, size, device)
        self.usm[pointer] = self._next_number()
        return pointer

    def obtain(self, memory_type: MemoryType, size: int, device: handles.Device | None) -> Pointer:
        """Allocate from the driver. Upstream's slab pools are not modelled."""
        owner = self.devices[0] if device is None else self.own_device(device)
        limit = owner.ze.memory_bytes
        if not 0 < size <= limit:
            reason = f"the size is {size:,}, outside 1 to {format_bytes(limit)}"
            raise UrError(UrResult.INVALID_USM_SIZE, reason)
        driver, relaxed = self.driver, self.backend.relaxes_limits(memory_type)
        try:
            if memory_type is MemoryType.HOST:
                return driver.mem_alloc_host(self.ze, size, relaxed=relaxed)
            if memory_type is MemoryType.DEVICE:
                return driver.mem_alloc_device(self.ze, size, owner.ze, relaxed=relaxed)
            return driver.mem_alloc_shared(self.ze, size, owner.ze, relaxed=relaxed)
        except ZeError as error:
            if error.result is not ZeResult.UNSUPPORTED_SIZE:
                raise
            raise UrError(UrResult.INVALID_USM_SIZE, error.reason) from error

    def free(self, pointer: Pointer) -> None:
        try:
            self.backend.steps[submit_before_free](self)
        finally:
            # As upstream's pools, it passes over a block that they have freed already.
            if pointer in self.usm:
                self.give_back(pointer)

    def give_back(self, pointer: Pointer) -> None:
        """Free memory whose commands have all been submitted. It takes no queue's lock."""
        self.usm.pop(pointer, None)
        if self.backend.steps[free_waits]() and self.has_queues:
            self.driver.mem_free_ext(self.ze, pointer, FreePolicy.BLOCKING)
        else:
            self.driver.mem_free(self.ze, pointer)

    def memory_type(self, pointer: Pointer) -> MemoryType:
        return self.driver.mem_get_alloc_properties(self.ze, pointer)[0]

    def destroy(self) -> None:
        try:
            self.events.close()
            self.source.close()
            self.close_lists()
            for pointer in list(self.usm):
                self.give_back(pointer)
        finally:
            self.driver.context_destroy(self.ze)


class UsmPool(handles.UsmPool):
    """It keeps no memory, so it is only a lifetime to get right."""

    def __init__(self, context: Context) -> None:
        self.context = context
        context.hold()

    def destroy(self) -> None:
        self.context.drop()


def _alive(queues: Sequence[handles.Queue]) -> list[handles.Queue]:
    return [queue for queue in queues if not queue.destroyed]


@step
def submit_before_free(context: Context) -> None:
    """The driver waits only for the commands that it has been given."""
    if context.backend.steps[free_waits]():
        context.submit_batches()


@step
def free_waits() -> bool:
    """UR promises that a free waits for the commands that may use the memory."""
    return True


@step
def release_context(context: Context) -> None:
    """Give back a reference of the program's. The context ends after all that was made in it."""
    context.drop()
