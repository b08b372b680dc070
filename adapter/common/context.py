"""What a context is in every Python adapter: a driver context, its events and its memory."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import cast

from adapter.api import handles
from adapter.api.types import UrError, UrResult
from adapter.common.backend import Backend
from adapter.common.device import Device
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy
from l0sim import MemoryType, Pointer, ZeContext, format_bytes


class Context(handles.Context):
    """Its queues and programs hold it, so the order of a program's releases does not matter."""

    source: EventSource
    events: PoolStrategy
    """The strategy over `source`. A subclass makes both."""

    def __init__(self, backend: Backend, devices: Sequence[handles.Device]) -> None:
        self.context = self
        self.backend = backend
        self.driver = backend.ze
        self.heap = backend.heap
        self.devices = cast(list[Device], list(dict.fromkeys(devices)))
        self.ze = self.driver.context_create()
        self._usm: dict[Pointer, None] = {}

    @abstractmethod
    def copy_now(self, device: Device, destination: Pointer, source: Pointer, size: int) -> None:
        """Copy on a synchronous list."""

    @abstractmethod
    def close_lists(self) -> None: ...

    def reaches(self, device: Device, home: Device) -> bool:
        """Whether `device` uses a buffer on `home` where it is."""
        return device.root is home.root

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
        """Allocate from the driver. Upstream's slab pools are not modelled."""
        owner = self.devices[0] if device is None else self.own_device(device)
        limit = owner.properties.max_alloc_bytes
        if not 0 < size <= limit:
            reason = f"the size is {size:,}, outside 1 to {format_bytes(limit)}"
            raise UrError(UrResult.INVALID_USM_SIZE, reason)
        if memory_type is MemoryType.HOST:
            pointer = self.driver.mem_alloc_host(self.ze, size)
        elif memory_type is MemoryType.DEVICE:
            pointer = self.driver.mem_alloc_device(self.ze, size, owner.ze)
        else:
            pointer = self.driver.mem_alloc_shared(self.ze, size, owner.ze)
        self._usm[pointer] = None
        return pointer

    def free(self, pointer: Pointer) -> None:
        del self._usm[pointer]
        self.driver.mem_free(self.ze, pointer)

    def memory_type(self, pointer: Pointer) -> MemoryType:
        return self.driver.mem_get_alloc_properties(self.ze, pointer)[0]

    def destroy(self) -> None:
        self.events.close()
        self.source.close()
        self.close_lists()
        for pointer in list(self._usm):
            self.free(pointer)
        self.driver.context_destroy(self.ze)


class UsmPool(handles.UsmPool):
    """It keeps no memory, so it is only a lifetime to get right."""

    def __init__(self, context: Context) -> None:
        self.context = context
        context.hold()

    def destroy(self) -> None:
        self.context.drop()
