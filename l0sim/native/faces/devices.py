"""The properties of a device.

What the profile does not say, such as the number of execution units, is a plausible constant.
"""

from l0sim.device.objects import Context
from l0sim.device.topology import Device
from l0sim.machine import Machine
from l0sim.native import layouts
from l0sim.native.caller import Address, Caller
from l0sim.native.faces.declaration import answers, converts
from l0sim.native.faces.driver import GPU, VERSION_1_0, uuid_of
from l0sim.native.onemkl import PLAIN_IP_VERSION, is_onemkl
from l0sim.spec.types import ZeError, ZeResult
from l0sim.ze.parts.discovery import Discovery
from l0sim.ze.parts.mutable_lists import mutable_flags

SUB_GROUP_SIZES = (16, 32)
_INTEL = 0x8086
_INTEGRATED = 1
_IS_SUB_DEVICE = 2
_SUBSLICES_PER_TILE = 56
_EUS_PER_SUBSLICE = 8
_FULL_ACCESS = 0b1111
_IEEE_FLOATS = 0b111111
_HAS_FP16_FP64_ATOMICS = 0b111
_CLOCK_MHZ = 1550
_TICKS_AND_HOST_TIMES = 0b11
_IMMUTABLE_GRAPHS = 1
_FIRST_WITH_GRAPHS = 20 << 22
"""Xe2. Older cards have the extension too, but Intel's driver does not vouch for it there."""


class DeviceFace:
    def __init__(self, machine: Machine, caller: Caller) -> None:
        self._ze = machine.ze
        self._caller = caller
        self._process = caller.process
        self._host = machine.host
        self._faults = machine.faults
        self._discovery: Discovery = machine.ze.entrance.parts[Discovery]

    @converts("zeDeviceGetProperties")
    def device_get_properties(self, device: Device, address: Address) -> None:
        process, properties = self._process, self._ze.device_get_properties(device)
        in_hz = process.load(address, "I")[0] == layouts.DEVICE_WITH_TIMER_IN_HZ
        tiles = len(device.sub_devices) or 1
        process.fill(
            address,
            layouts.DEVICE,
            type=GPU,
            vendor=_INTEL,
            id=properties.device_id,
            flags=_IS_SUB_DEVICE * bool(device.parent) | _INTEGRATED * properties.integrated,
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
            uuid=uuid_of(device.name),
            name=properties.name.encode()[:255],
        )
        steered = is_onemkl(self._host.current_thread)
        version = PLAIN_IP_VERSION if steered else properties.ip_version
        process.fill_linked(address, layouts.IP_VERSION, version=version)
        units = tiles * _SUBSLICES_PER_TILE * _EUS_PER_SUBSLICE
        process.fill_linked(address, layouts.EU_COUNT, count=units)
        mutable = mutable_flags(device.profile)
        process.fill_linked(address, layouts.MUTABILITY, of_commands=mutable)
        process.fill_linked(address, layouts.TIMESTAMP_KINDS, flags=_TICKS_AND_HOST_TIMES)
        graphs = _IMMUTABLE_GRAPHS * (properties.ip_version >= _FIRST_WITH_GRAPHS)
        for layout in layouts.GRAPH_KINDS:
            process.fill_linked(address, layout, flags=graphs)

    @converts("zeDeviceGetCommandQueueGroupProperties", "device count properties?")
    def device_get_queue_groups(self, device: Device, count: Address, properties: Address) -> None:
        items = [
            {"flags": g.flags, "max_pattern": g.max_fill_pattern_bytes, "queues": g.num_queues}
            for g in self._ze.device_get_command_queue_group_properties(device)
        ]
        self._caller.structures_out(count, properties, layouts.QUEUE_GROUP, *items)

    @answers("zeDeviceGetComputeProperties")
    def device_get_compute_properties(self, device: Device, properties: Address) -> None:
        sizes = ("group_size", "size_x", "size_y", "size_z")
        self._process.fill(
            properties,
            layouts.COMPUTE,
            **dict.fromkeys(sizes, device.profile.max_group_size),
            **dict.fromkeys(("count_x", "count_y", "count_z"), 2**32 - 1),
            local_memory=128 * 1024,
            sub_group_sizes=len(SUB_GROUP_SIZES),
            narrow=SUB_GROUP_SIZES[0],
            wide=SUB_GROUP_SIZES[1],
        )

    @answers("zeDeviceGetModuleProperties")
    def device_get_module_properties(self, device: Device, properties: Address) -> None:
        self._process.fill(
            properties,
            layouts.DEVICE_MODULE,
            spirv=VERSION_1_0 | 4,
            flags=_HAS_FP16_FP64_ATOMICS,
            **dict.fromkeys(("fp16", "fp32", "fp64"), _IEEE_FLOATS),
            argument_bytes=2048,
            printf_bytes=4 << 20,
        )

    @answers("zeDeviceGetMemoryProperties", "device count properties?")
    def device_get_memory_properties(
        self, device: Device, count: Address, properties: Address
    ) -> None:
        name = b"DDR" if device.profile.integrated else b"HBM"
        memory = {"size": device.memory_bytes, "name": name, "clock_mhz": 3200, "bus_width": 64}
        self._caller.structures_out(count, properties, layouts.MEMORY, memory)

    @answers("zeDeviceGetMemoryAccessProperties")
    def device_get_memory_access_properties(self, device: Device, properties: Address) -> None:
        kinds = dict.fromkeys(("host", "device", "shared"), _FULL_ACCESS)
        self._process.fill(properties, layouts.MEMORY_ACCESS, **kinds)

    @answers("zeDeviceGetCacheProperties", "device count properties?")
    def device_get_cache_properties(
        self, device: Device, count: Address, properties: Address
    ) -> None:
        self._caller.structures_out(count, properties, layouts.CACHE, {"size": 108 << 20})

    @answers("zeDeviceGetImageProperties")
    def device_get_image_properties(self, device: Device, properties: Address) -> None:
        """All zeros says that there are no images."""
        self._process.fill(properties, layouts.IMAGE)

    @answers("zeDeviceGetExternalMemoryProperties")
    def device_get_external_memory_properties(self, device: Device, properties: Address) -> None:
        """All zeros says that no memory can be shared with another API."""
        self._process.fill(properties, layouts.EXTERNAL_MEMORY)

    @answers("zeDevicePciGetPropertiesExt")
    def device_get_pci_properties(self, device: Device, properties: Address) -> None:
        unknown = dict.fromkeys(("generation", "width", "bandwidth"), -1)
        self._process.fill(properties, layouts.PCI, bus=device.card + 1, **unknown)

    @answers("zeDeviceGetP2PProperties")
    def device_get_p2p_properties(self, device: Device, peer: Device, properties: Address) -> None:
        can_access = self._discovery.device_can_access_peer(device, peer)
        self._process.fill(properties, layouts.PEER, flags=int(can_access))

    @answers("zeDeviceGetGlobalTimestamps", "device host >Q")
    def device_get_global_timestamps(self, device: Device, host: Address) -> int:
        now_ns = self._host.now_ns
        self._process.store(host, "Q", now_ns)
        return device.profile.timer.global_ticks(self._ze.clock.now_ns)

    @answers("zeDeviceGetStatus")
    def device_get_status(self, device: Device) -> None:
        if self._faults.device_lost:
            raise ZeError(ZeResult.DEVICE_LOST, f"{device} is lost")

    @answers("zeContextGetStatus")
    def context_get_status(self, context: Context) -> None:
        """The real driver's tells of no hang either."""
