"""Devices and contexts, and the USM that a context owns."""

from collections.abc import Sequence

from adapter.api.handles import Backend, Context, Device, UsmPool
from adapter.api.types import DeviceInfo, LaunchCapability, UrError, UrResult
from adapter.contract.records import Role
from adapter.ur.arguments import member, null, wrong_kind
from adapter.ur.declaration import UrFunction
from l0sim import Gate, Machine, MemoryType, Pointer


class Contexts:
    def __init__(self, machine: Machine, backend: Backend) -> None:
        self._backend = backend
        self._discovery = Gate(machine.scheduler, "the discovery of devices")

    @UrFunction("urDeviceGet")
    def device_get(self) -> list[Device]:
        """Return the platform's devices."""
        with self._discovery:
            return list(self._backend.devices())

    @UrFunction("urDevicePartition")
    def device_partition(self, device: Device) -> list[Device]:
        """Return the tiles of a composite card. Any other device has none."""
        with self._discovery:
            return list(device.partition())

    @UrFunction("urDeviceGetInfo")
    def device_get_info(self, device: Device, info: DeviceInfo) -> LaunchCapability:
        """Return the launch properties that the device supports."""
        member(DeviceInfo, info)
        return device.launch_capabilities()

    @UrFunction("urContextCreate")
    def context_create(self, devices: Sequence[Device]) -> Context:
        """Return a context over those devices."""
        if devices is None:
            raise null("the device list")
        if not isinstance(devices, Sequence):
            raise TypeError(f"urContextCreate wants a list of devices, such as [{devices}]")
        if not devices:
            raise UrError(UrResult.INVALID_SIZE, "a context needs a device")
        for device in devices:
            if not isinstance(device, Device):
                raise wrong_kind("urContextCreate", device, Device)
        return self._backend.create_context(devices)

    @UrFunction("urContextRetain", Role.RETAIN)
    def context_retain(self, context: Context) -> None:
        """Take another reference to the context."""
        context.retain()

    @UrFunction("urContextRelease", Role.RELEASE)
    def context_release(self, context: Context) -> None:
        """Give back a reference to the context."""
        context.release()

    @UrFunction("urUSMPoolCreate", also=("urUSMPoolCreateExp",))
    def usm_pool_create(self, context: Context, *, device: Device | None = None) -> UsmPool:
        """Return a pool to allocate from. One for a `device` is for allocation in queue order."""
        return context.create_pool(device)

    @UrFunction("urUSMPoolRetain", Role.RETAIN)
    def usm_pool_retain(self, pool: UsmPool) -> None:
        """Take another reference to the pool."""
        pool.retain()

    @UrFunction("urUSMPoolRelease", Role.RELEASE, also=("urUSMPoolDestroyExp",))
    def usm_pool_release(self, pool: UsmPool) -> None:
        """Give back a reference to the pool. Free its memory before the last."""
        pool.release()

    @UrFunction("urUSMHostAlloc", Role.ALLOCATION)
    def usm_host_alloc(
        self, context: Context, size: int, *, align: int = 0, pool: UsmPool | None = None
    ) -> Pointer:
        """Return host memory that the context's devices can reach."""
        _check_alignment(align)
        return context.allocate(MemoryType.HOST, size, None, pool)

    @UrFunction("urUSMDeviceAlloc", Role.ALLOCATION)
    def usm_device_alloc(
        self,
        context: Context,
        device: Device,
        size: int,
        *,
        align: int = 0,
        pool: UsmPool | None = None,
    ) -> Pointer:
        """Return memory on the device, which the host must not touch."""
        _check_alignment(align)
        return context.allocate(MemoryType.DEVICE, size, device, pool)

    @UrFunction("urUSMSharedAlloc", Role.ALLOCATION)
    def usm_shared_alloc(
        self,
        context: Context,
        device: Device,
        size: int,
        *,
        align: int = 0,
        pool: UsmPool | None = None,
    ) -> Pointer:
        """Return memory that both the host and the device can use."""
        _check_alignment(align)
        return context.allocate(MemoryType.SHARED, size, device, pool)

    @UrFunction("urUSMFree", Role.FREE, logged={"pointer": "pMem"})
    def usm_free(self, context: Context, pointer: Pointer) -> None:
        """Free the allocation that starts at `pointer`."""
        context.free(pointer)


def _check_alignment(align: int) -> None:
    if align < 0 or align.bit_count() > 1:
        raise UrError(UrResult.INVALID_VALUE, f"the alignment {align} is no power of two")
