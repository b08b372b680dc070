"""System management, as far as programs use it to learn how much memory is free.

A managed device has the same handle as the device, as it does under `ZES_ENABLE_SYSMAN`. Each tile
has one module of memory, whose handle is the tile's.
"""

from l0sim.device.topology import Device
from l0sim.machine import Machine
from l0sim.native import layouts
from l0sim.native.caller import Address, Caller
from l0sim.native.faces.declaration import answers
from l0sim.native.faces.devices import DeviceFace
from l0sim.native.faces.driver import GPU, uuid_of
from l0sim.spec.structures import HEADER
from l0sim.spec.types import ZeError, ZeResult

_IN_THE_SYSTEM = 0
_ON_THE_DEVICE = _HEALTHY = 1


class ManagementFace:
    def __init__(self, machine: Machine, caller: Caller, devices: DeviceFace) -> None:
        self._roots = machine.ze.devices
        self._profile = machine.profile
        self._caller = caller
        self._process = caller.process
        self._devices = devices

    @answers("zesInit", "-")
    def init(self) -> None:
        """There is nothing to start."""

    @answers("zesDriverGet", "count drivers?")
    def driver_get(self, count: Address, drivers: Address) -> None:
        self._caller.handles_out(count, drivers, self._caller.drivers[:1])

    @answers("zesDeviceGet", "- >")
    def device_get(self) -> list[Device]:
        return list(self._roots)

    @answers("zesDriverGetDeviceByUuidExp", "- low:Q high:Q device is_tile tile")
    def device_by_uuid(
        self, low: int, high: int, device: Address, is_tile: Address, tile: Address
    ) -> None:
        wanted = (high << 64 | low).to_bytes(16, "little")
        for root in self._roots:
            for number, each in enumerate([root, *root.sub_devices]):
                if uuid_of(each.name) == wanted:
                    self._caller.handle_out(device, root)
                    self._process.store(is_tile, "B", each is not root)
                    self._process.store(tile, "I", max(number - 1, 0))
                    return
        raise ZeError(ZeResult.INVALID_ARGUMENT, "no device has that UUID")

    @answers("zesDeviceGetProperties")
    def device_get_properties(self, device: Device, properties: Address) -> None:
        core = properties + HEADER.size
        # Callers leave the header of the inner structure as they found it.
        self._process.write(core, HEADER.pack(layouts.DEVICE.stype, 0))
        self._devices.device_get_properties(device, Address(core))
        self._process.fill(
            core + layouts.DEVICE.stride,
            layouts.MANAGED_DEVICE,
            sub_devices=len(device.sub_devices),
            **dict.fromkeys(("serial", "board"), b"unknown"),
            **dict.fromkeys(("brand", "vendor"), b"Intel(R) Corporation"),
            model=device.profile.name.encode()[:63],
            driver=self._profile.driver.version.encode(),
        )
        uuid = uuid_of(device.name)
        self._process.fill_linked(properties, layouts.MANAGED_UUID, uuid=uuid, type=GPU)

    @answers("zesDeviceEnumMemoryModules")
    def device_get_memory_modules(self, device: Device) -> list[Device]:
        return list(device.sub_devices or [device])

    @answers("zesMemoryGetProperties")
    def memory_get_properties(self, tile: Device, properties: Address) -> None:
        self._process.fill(
            properties,
            layouts.MEMORY_MODULE,
            on_sub_device=tile.parent is not None,
            sub_device=tile.parent.sub_devices.index(tile) if tile.parent else 0,
            location=_IN_THE_SYSTEM if tile.profile.integrated else _ON_THE_DEVICE,
            size=tile.memory_bytes,
            bus_width=-1,
            channels=-1,
        )

    @answers("zesMemoryGetState")
    def memory_get_state(self, tile: Device, state: Address) -> None:
        sizes = {"free": tile.free_bytes, "size": tile.memory_bytes}
        self._process.fill(state, layouts.MEMORY_STATE, health=_HEALTHY, **sizes)
