"""Devices, contexts and USM."""

from collections.abc import Sequence

from adapter.api.base import UrBase, entry
from adapter.api.handles import Context, Device
from adapter.api.types import DeviceInfo, LaunchCapability, UrError, UrResult
from l0sim import Call, MemoryType, Pointer


class ContextCalls(UrBase):
    @entry("urDeviceGet")
    def device_get(self) -> list[Device]:
        with self._discovery:
            return list(self._backend.devices())

    @entry("urDevicePartition")
    def device_partition(self, device: Device) -> list[Device]:
        """Return the tiles of a composite card. Any other device has none."""
        self._check(device, Device)
        with self._discovery:
            return list(device.partition())

    @entry("urDeviceGetInfo")
    def device_get_info(self, device: Device, info: DeviceInfo) -> LaunchCapability:
        self._check(device, Device)
        self._member(DeviceInfo, info)
        return device.launch_capabilities()

    @entry("urContextCreate")
    def context_create(self, devices: Sequence[Device]) -> Context:
        if devices is None:
            raise UrError(UrResult.INVALID_NULL_POINTER, "the device list is null")
        if not isinstance(devices, Sequence):
            raise TypeError(f"urContextCreate wants a list of devices, such as [{devices}]")
        if not devices:
            raise UrError(UrResult.INVALID_SIZE, "a context needs a device")
        for device in devices:
            self._check(device, Device)
        return self._hand_out(self._backend.create_context(devices))

    @entry("urContextRetain")
    def context_retain(self, context: Context) -> None:
        self._retain(context, Context)

    @entry("urContextRelease")
    def context_release(self, context: Context) -> None:
        self._release(context, Context)

    @entry("urUSMHostAlloc")
    def usm_host_alloc(self, context: Context, size: int, *, align: int = 0) -> Pointer:
        return self._allocate(context, MemoryType.HOST, None, size, align)

    @entry("urUSMDeviceAlloc")
    def usm_device_alloc(
        self, context: Context, device: Device, size: int, *, align: int = 0
    ) -> Pointer:
        self._check(device, Device)
        return self._allocate(context, MemoryType.DEVICE, device, size, align)

    @entry("urUSMSharedAlloc")
    def usm_shared_alloc(
        self, context: Context, device: Device, size: int, *, align: int = 0
    ) -> Pointer:
        self._check(device, Device)
        return self._allocate(context, MemoryType.SHARED, device, size, align)

    @entry("urUSMFree")
    def usm_free(self, context: Context, pointer: Pointer) -> None:
        self._check(context, Context)
        self._give_up_usm(context, pointer)
        context.free(pointer)

    def _allocate(
        self,
        context: Context,
        memory_type: MemoryType,
        device: Device | None,
        size: int,
        align: int,
    ) -> Pointer:
        self._check(context, Context)
        if align < 0 or align.bit_count() > 1:
            raise UrError(UrResult.INVALID_VALUE, f"the alignment {align} is no power of two")
        pointer = context.allocate(memory_type, size, device)
        self._ledger.usm[pointer] = context, self._call
        return pointer

    def _give_up_usm(self, context: Context, pointer: Pointer) -> Call:
        """Return the call that made the allocation."""
        self._check_pointer(pointer)
        owner, _ = self._ledger.usm.get(pointer, (None, None))
        if owner is not context:
            reason = f"{pointer} is not the start of live USM of {context}"
            raise UrError(UrResult.INVALID_MEM_OBJECT, reason)
        return self._ledger.usm.pop(pointer)[1]
