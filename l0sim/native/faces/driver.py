"""The driver itself: initialization, versions and extensions."""

import hashlib
from collections.abc import Collection

from l0sim.device.objects import Context
from l0sim.device.topology import Device
from l0sim.machine import Machine
from l0sim.native import layouts
from l0sim.native.caller import Address, Caller, DriverHandle
from l0sim.native.faces.declaration import answers, converts
from l0sim.spec.interface import FUNCTIONS
from l0sim.spec.types import ZeError, ZeResult
from l0sim.ze.parts.discovery import NUMBERED_AS, Discovery

GPU = 1  # As a type of device, and as a flag of both ways to initialize.
VERSION_1_0 = 1 << 16
_MINORS = {"ZE_experimental_mutable_command_list": 1}


def uuid_of(name: str) -> bytes:
    return hashlib.sha256(name.encode()).digest()[:16]


class _DefaultContext(Context):
    """The driver owns it, so it is not among the objects that a program must destroy."""

    def __repr__(self) -> str:
        return "the default context"


class DriverFace:
    def __init__(self, machine: Machine, caller: Caller, served: Collection[str]) -> None:
        self._ze = machine.ze
        self._profile = machine.profile
        self._caller = caller
        self._process = caller.process
        self._scheduler = machine.scheduler
        self._served = served
        self._discovery: Discovery = machine.ze.entrance.parts[Discovery]
        self._default_contexts: dict[DriverHandle, Context] = {}

    @answers("zeInit", "flags:I")
    def init(self, flags: int) -> ZeResult:
        return ZeResult.SUCCESS if not flags or flags & GPU else ZeResult.UNINITIALIZED

    @answers("zeInitDrivers", "count drivers? desc")
    def init_drivers(self, count: Address, drivers: Address, desc: Address) -> None:
        wanted = self._process.unpack(desc, layouts.DRIVER_TYPE).flags & GPU
        self._caller.handles_out(count, drivers, self._caller.drivers if wanted else [])

    @answers("zeDriverGet", "count drivers?")
    def driver_get(self, count: Address, drivers: Address) -> None:
        self._caller.handles_out(count, drivers, self._caller.drivers)

    @converts("zeDeviceGet", "driver:Q >")
    def device_get(self, driver: int) -> list[Device]:
        devices = self._caller.driver_of(driver).devices
        return [device for device in self._ze.device_get() if device in devices]

    @answers("zeDriverGetApiVersion", "- >I")
    def driver_get_api_version(self) -> int:
        major, minor, _ = map(int, self._profile.driver.version.split("."))
        return major << 16 | minor

    @answers("zeDriverGetDefaultContext", "driver:Q")
    def driver_get_default_context(self, driver: int) -> Context | None:
        """Return a handle in place of a result. It is null before API 1.14."""
        contexts, handle = self._default_contexts, self._caller.driver_of(driver)
        if handle not in contexts and self.driver_get_api_version() >= VERSION_1_0 | 14:
            context = contexts[handle] = _DefaultContext()
            context.context, context.origin = context, self._scheduler.caller()
        return contexts.get(handle)

    @converts("zeDriverGetProperties", "- properties")
    def driver_get_properties(self, properties: Address) -> None:
        """The number has only the build. The string and the API's version have the rest."""
        major, minor = NUMBERED_AS
        version = (major << 24 | minor << 16) + self._ze.driver_get_properties().version[-1]
        self._process.fill(properties, layouts.DRIVER, uuid=uuid_of("l0sim"), version=version)

    @answers("zeIntelGetDriverVersionString", "- text? size")
    def driver_get_version_string(self, text: Address, size: Address) -> None:
        self._caller.bytes_out(size, text, self._profile.driver.version.encode())

    @answers("zeDriverGetExtensionProperties", "- count properties?")
    def driver_get_extension_properties(self, count: Address, properties: Address) -> None:
        names = self._discovery.driver_get_properties().extensions
        items = ({"name": n.encode(), "version": VERSION_1_0 | _MINORS.get(n, 0)} for n in names)
        self._caller.structures_out(count, properties, layouts.EXTENSION, *items)

    @answers("zeDriverGetExtensionFunctionAddress", "- name address")
    def driver_get_extension_function_address(self, name: Address, address: Address) -> None:
        process = self._process
        function = process.text(name)
        if function not in self._served or function in self._profile.driver.missing_functions:
            # Asking is how a program probes for a feature, so this draws no finding.
            process.store(address, "Q", 0)
            raise ZeError(ZeResult.INVALID_ARGUMENT, f"this driver has no {function}")
        entry = process.entries_address + 8 * FUNCTIONS.index(function)
        process.write(address, process.read(entry, 8))
