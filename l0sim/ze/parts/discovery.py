"""The driver, its devices and contexts."""

from collections.abc import Sequence

from attrs import define

from l0sim.checks.arguments import ArgumentCheck
from l0sim.device.objects import Context
from l0sim.device.registry import Registry
from l0sim.device.topology import Device, QueueGroup
from l0sim.profiles.schema import Profile
from l0sim.spec.types import DeviceProperties, DriverProperties
from l0sim.ze.declaration import BY_HAND, ON_HOST, acts, creates, destroys, queries

NUMBERED_AS = 1, 3
"""What the number of every real driver's version begins with."""


@define(eq=False)
class Discovery:
    _profile: Profile
    _devices: Sequence[Device]
    _registry: Registry
    _check: ArgumentCheck

    @queries("zeDriverGetProperties", BY_HAND)
    def driver_get_properties(self) -> DriverProperties:
        """Return the driver's version and extensions.

        The version is its string's. A driver without that tells only of 1.3 and its build.
        """
        driver = self._profile.driver
        version, missing = tuple(map(int, driver.version.split("."))), driver.missing_functions
        if "zeIntelGetDriverVersionString" in missing:
            return DriverProperties((*NUMBERED_AS, version[-1]), driver.extensions, missing)
        extensions = dict.fromkeys((*driver.extensions, "ZE_intel_get_driver_version_string"))
        return DriverProperties(version, tuple(extensions), missing)

    @queries("zeDeviceGet", BY_HAND)
    def device_get(self) -> list[Device]:
        """Return the root devices."""
        return list(self._devices)

    @queries("zeDeviceGetSubDevices")
    def device_get_sub_devices(self, device: Device) -> list[Device]:
        """Return the tiles of a composite card, and else none."""
        return list(device.sub_devices)

    @queries("zeDeviceGetRootDevice")
    def device_get_root_device(self, device: Device) -> Device | None:
        """Return the card of a tile, or None for a root device."""
        return device.parent

    @queries("zeDeviceGetProperties", BY_HAND)
    def device_get_properties(self, device: Device) -> DeviceProperties:
        """Return what the profile says of the device."""
        profile = device.profile
        return DeviceProperties(
            name=profile.name,
            device_id=profile.device_id,
            ip_version=profile.ip_version,
            max_alloc_bytes=device.max_alloc_bytes,
            max_group_size=profile.max_group_size,
            tick_ns=profile.timer.tick_ns,
            timestamp_bits=profile.timer.global_bits,
            kernel_timestamp_bits=profile.timer.kernel_bits,
            launch=profile.launch,
            integrated=profile.integrated,
        )

    @queries("zeDeviceGetCommandQueueGroupProperties", BY_HAND)
    def device_get_command_queue_group_properties(self, device: Device) -> list[QueueGroup]:
        """Return the groups of engines. A group's position is its ordinal."""
        return list(device.groups)

    @queries("zeDeviceCanAccessPeer")
    def device_can_access_peer(self, device: Device, peer: Device) -> bool:
        """Return whether `device` can reach the memory of `peer`."""
        self._check.not_null(peer)
        return device.reaches(peer)

    @creates("zeContextCreate", "- - >", needs=ON_HOST)
    @creates("zeContextCreateEx", "- - - - >", needs=ON_HOST, c_only=True)
    def context_create(self) -> Context:
        """Return a context over every device."""
        context = Context()
        return self._registry.add(context, context)

    @destroys("zeContextDestroy")
    def context_destroy(self, context: Context) -> None:
        """Destroy a context, which must outlive its objects."""
        self._registry.remove(context)

    @acts("zeContextMakeMemoryResident", "context device - -", c_only=True)
    @acts("zeContextEvictMemory", "context device - -", c_only=True)
    def context_set_residency(self, context: Context, device: Device) -> None:
        """All memory is always resident."""
