"""The driver, its devices and contexts."""

from l0sim.device.objects import Context
from l0sim.device.topology import Device, QueueGroup
from l0sim.spec.types import DeviceProperties, DriverProperties
from l0sim.ze.base import DriverBase, entry


class DiscoveryCalls(DriverBase):
    @entry("zeDriverGetProperties")
    def driver_get_properties(self) -> DriverProperties:
        driver = self._profile.driver
        version = tuple(map(int, driver.version.split(".")))
        return DriverProperties(version, driver.extensions, driver.missing_functions)

    @entry("zeDeviceGet")
    def device_get(self) -> list[Device]:
        return list(self._devices)

    @entry("zeDeviceGetSubDevices")
    def device_get_sub_devices(self, device: Device) -> list[Device]:
        return list(device.sub_devices)

    @entry("zeDeviceGetRootDevice")
    def device_get_root_device(self, device: Device) -> Device | None:
        return device.parent

    @entry("zeDeviceGetProperties")
    def device_get_properties(self, device: Device) -> DeviceProperties:
        profile = self._profile
        return DeviceProperties(
            name=profile.name,
            device_id=profile.device_id,
            ip_version=profile.ip_version,
            max_alloc_bytes=device.memory_bytes,
            max_group_size=profile.max_group_size,
            tick_ns=profile.timer.tick_ns,
            timestamp_bits=profile.timer.global_bits,
            kernel_timestamp_bits=profile.timer.kernel_bits,
            launch=profile.launch,
        )

    @entry("zeDeviceGetCommandQueueGroupProperties")
    def device_get_command_queue_group_properties(self, device: Device) -> list[QueueGroup]:
        return list(device.groups)

    @entry("zeDeviceCanAccessPeer")
    def device_can_access_peer(self, device: Device, peer: Device) -> bool:
        self._require(peer)
        return self._profile.peer_access or device.root is peer.root

    @entry("zeContextCreate")
    def context_create(self) -> Context:
        """Return a context over every device."""
        context = Context()
        return self._create(context, context)

    @entry("zeContextDestroy")
    def context_destroy(self, context: Context) -> None:
        self._destroy(context)
