"""The driver, its devices and contexts.

What the profile does not say, such as the number of execution units, is a plausible constant.
"""

import hashlib

from l0sim.device.objects import Context
from l0sim.device.topology import Device
from l0sim.native.calls.base import SERVED, CallsBase, answers, passes, serves, uncounted
from l0sim.spec import layouts
from l0sim.spec.interface import FUNCTIONS
from l0sim.spec.types import ZeError, ZeResult
from l0sim.ze.driver import Driver

SUB_GROUP_SIZES = (16, 32)
_GPU = 1  # As a type of device, and as a flag of both ways to initialize.
_INTEL = 0x8086
_IS_SUB_DEVICE = 2
_VERSION_1_0 = 1 << 16
_SUBSLICES_PER_TILE = 56
_EUS_PER_SUBSLICE = 8
_FULL_ACCESS = 0b1111
_IEEE_FLOATS = 0b111111
_HAS_FP16_FP64_ATOMICS = 0b111
_CLOCK_MHZ = 1550

passes("zeDeviceGetRootDevice", "device >handle", Driver.device_get_root_device)
passes("zeDeviceCanAccessPeer", "device device >bool", Driver.device_can_access_peer)
passes("zeContextCreate", "- - >handle", Driver.context_create)
passes("zeContextDestroy", "context", Driver.context_destroy)


def _uuid(name: str) -> bytes:
    return hashlib.sha256(name.encode()).digest()[:16]


class _DefaultContext(Context):
    """The driver owns it, so it is not among the objects that a program must destroy."""

    def __repr__(self) -> str:
        return "the default context"


class DiscoveryCalls(CallsBase):
    _default_context: Context | None = None

    @answers("zeInit", "u32")
    def init(self, flags: int) -> ZeResult:
        return ZeResult.SUCCESS if not flags or flags & _GPU else ZeResult.UNINITIALIZED

    @answers("zeInitDrivers", "ptr ptr? ptr")
    def init_drivers(self, count: int, drivers: int, desc: int) -> None:
        wanted = self._process.unpack(desc, layouts.DRIVER_TYPE).flags & _GPU
        self._handles_out(count, drivers, [self._driver] if wanted else [])

    @answers("zeDriverGet", "ptr ptr?")
    def driver_get(self, count: int, drivers: int) -> None:
        self._handles_out(count, drivers, [self._driver])

    @answers("zeDriverGetApiVersion", "- >u32")
    def driver_get_api_version(self) -> int:
        major, minor, _ = map(int, self._profile.driver.version.split("."))
        return major << 16 | minor

    @answers("zeDriverGetDefaultContext", "-")
    def driver_get_default_context(self) -> int:
        """Return a handle in place of a result. It is null before API 1.14."""
        if self._default_context is None and self.driver_get_api_version() >= _VERSION_1_0 | 14:
            context = self._default_context = _DefaultContext()
            context.context, context.origin = context, self._machine.scheduler.caller()
        return self.handles.number_of(self._default_context)

    @serves("zeDriverGetProperties", "- ptr")
    def driver_get_properties(self, properties: int) -> None:
        major, minor, build = self._ze.driver_get_properties().version
        version = (major & 0xFF) << 24 | (minor & 0xFF) << 16 | build & 0xFFFF
        self._process.fill(properties, layouts.DRIVER, uuid=_uuid("l0sim"), version=version)

    @answers("zeIntelGetDriverVersionString", "- ptr? ptr")
    def driver_get_version_string(self, text: int, size: int) -> None:
        self._bytes_out(size, text, self._profile.driver.version.encode())

    @answers("zeDriverGetExtensionProperties", "- ptr ptr?")
    def driver_get_extension_properties(self, count: int, properties: int) -> None:
        names = self._profile.driver.extensions
        items = ({"name": name.encode(), "version": _VERSION_1_0} for name in names)
        self._structures_out(count, properties, layouts.EXTENSION, *items)

    @answers("zeDriverGetExtensionFunctionAddress", "- ptr ptr")
    def driver_get_extension_function_address(self, name: int, address: int) -> None:
        process = self._process
        function = process.text(name)
        if function not in SERVED or function in self._profile.driver.missing_functions:
            # Asking is how a program probes for a feature, so this draws no finding.
            process.store(address, "Q", 0)
            raise ZeError(ZeResult.UNSUPPORTED_FEATURE, f"this driver has no {function}")
        entry = process.entries_address + 8 * FUNCTIONS.index(function)
        process.write(address, process.read(entry, 8))

    @serves("zeDeviceGet", "- ptr ptr?")
    def device_get(self, count: int, devices: int) -> None:
        self._handles_out(count, devices, self._ze.device_get())

    @serves("zeDeviceGetSubDevices", "device ptr ptr?")
    def device_get_sub_devices(self, device: Device, count: int, devices: int) -> None:
        self._handles_out(count, devices, self._ze.device_get_sub_devices(device))

    @serves("zeDeviceGetProperties", "device ptr")
    def device_get_properties(self, device: Device, address: int) -> None:
        process, properties = self._process, self._ze.device_get_properties(device)
        in_hz = process.load(address, "I")[0] == layouts.DEVICE_WITH_TIMER_IN_HZ
        tiles = len(device.sub_devices) or 1
        process.fill(
            address,
            layouts.DEVICE,
            type=_GPU,
            vendor=_INTEL,
            id=properties.device_id,
            flags=_IS_SUB_DEVICE if device.parent else 0,
            sub_device=device.parent.sub_devices.index(device) if device.parent else 0,
            clock_mhz=_CLOCK_MHZ,
            max_alloc=properties.max_alloc_bytes,
            contexts=65536,
            threads_per_eu=8,
            simd=16,
            eus_per_subslice=_EUS_PER_SUBSLICE,
            subslices=_SUBSLICES_PER_TILE,
            slices=tiles,
            timer=10**9 // properties.tick_ns if in_hz else properties.tick_ns,
            timestamp_bits=properties.timestamp_bits,
            kernel_timestamp_bits=properties.kernel_timestamp_bits,
            uuid=_uuid(device.name),
            name=properties.name.encode()[:255],
        )
        process.fill_linked(address, layouts.IP_VERSION, version=properties.ip_version)
        units = tiles * _SUBSLICES_PER_TILE * _EUS_PER_SUBSLICE
        process.fill_linked(address, layouts.EU_COUNT, count=units)

    @serves("zeDeviceGetCommandQueueGroupProperties", "device ptr ptr?")
    def device_get_queue_groups(self, device: Device, count: int, properties: int) -> None:
        items = [
            {"flags": g.flags, "max_pattern": g.max_fill_pattern_bytes, "queues": g.num_queues}
            for g in self._ze.device_get_command_queue_group_properties(device)
        ]
        self._structures_out(count, properties, layouts.QUEUE_GROUP, *items)

    @answers("zeDeviceGetComputeProperties", "device ptr")
    def device_get_compute_properties(self, device: Device, properties: int) -> None:
        sizes = ("group_size", "size_x", "size_y", "size_z")
        self._process.fill(
            properties,
            layouts.COMPUTE,
            **dict.fromkeys(sizes, self._profile.max_group_size),
            **dict.fromkeys(("count_x", "count_y", "count_z"), 2**32 - 1),
            local_memory=128 * 1024,
            sub_group_sizes=len(SUB_GROUP_SIZES),
            narrow=SUB_GROUP_SIZES[0],
            wide=SUB_GROUP_SIZES[1],
        )

    @answers("zeDeviceGetModuleProperties", "device ptr")
    def device_get_module_properties(self, device: Device, properties: int) -> None:
        self._process.fill(
            properties,
            layouts.DEVICE_MODULE,
            spirv=_VERSION_1_0 | 4,
            flags=_HAS_FP16_FP64_ATOMICS,
            **dict.fromkeys(("fp16", "fp32", "fp64"), _IEEE_FLOATS),
            argument_bytes=2048,
            printf_bytes=4 << 20,
        )

    @answers("zeDeviceGetMemoryProperties", "device ptr ptr?")
    def device_get_memory_properties(self, device: Device, count: int, properties: int) -> None:
        memory = {"size": device.memory_bytes, "name": b"HBM", "clock_mhz": 3200, "bus_width": 64}
        self._structures_out(count, properties, layouts.MEMORY, memory)

    @answers("zeDeviceGetMemoryAccessProperties", "device ptr")
    def device_get_memory_access_properties(self, device: Device, properties: int) -> None:
        kinds = dict.fromkeys(("host", "device", "shared"), _FULL_ACCESS)
        self._process.fill(properties, layouts.MEMORY_ACCESS, **kinds)

    @answers("zeDeviceGetCacheProperties", "device ptr ptr?")
    def device_get_cache_properties(self, device: Device, count: int, properties: int) -> None:
        self._structures_out(count, properties, layouts.CACHE, {"size": 108 << 20})

    @answers("zeDeviceGetImageProperties", "device ptr")
    def device_get_image_properties(self, device: Device, properties: int) -> None:
        """All zeros says that there are no images."""
        self._process.fill(properties, layouts.IMAGE)

    @answers("zeDevicePciGetPropertiesExt", "device ptr")
    def device_get_pci_properties(self, device: Device, properties: int) -> None:
        unknown = dict.fromkeys(("generation", "width", "bandwidth"), -1)
        self._process.fill(properties, layouts.PCI, bus=device.card + 1, **unknown)

    @answers("zeDeviceGetP2PProperties", "device device ptr")
    def device_get_p2p_properties(self, device: Device, peer: Device, properties: int) -> None:
        can_access = uncounted(Driver.device_can_access_peer)(self._ze, device, peer)
        self._process.fill(properties, layouts.PEER, flags=int(can_access))

    @answers("zeDeviceGetGlobalTimestamps", "device ptr >u64")
    def device_get_global_timestamps(self, device: Device, host: int) -> int:
        now_ns, timer = self._machine.host.now_ns, self._profile.timer
        self._process.store(host, "Q", now_ns)
        return now_ns // timer.tick_ns % (1 << timer.global_bits)

    @answers("zeDeviceGetStatus", "device")
    @answers("zeContextGetStatus", "context")
    @answers("zeContextMakeMemoryResident", "context device - -")
    @answers("zeContextEvictMemory", "context device - -")
    def succeed(self, *_: object) -> None:
        """No device is ever lost, and all memory is always resident."""

    @answers("zeContextCreateEx", "- - [device] >handle")
    def context_create_ex(self, devices: list[Device]) -> Context:
        return uncounted(Driver.context_create)(self._ze)
