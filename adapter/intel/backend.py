"""Intel's adapter behind the Python UR API: its platform and its contexts."""

from collections.abc import Callable, Mapping, Sequence
from ctypes import addressof
from functools import cached_property
from typing import cast

from adapter.api import handles
from adapter.api.types import MemFlag, NativeProperties, QueueFlag, UrError, UrResult
from adapter.common.settings import Settings
from adapter.intel import interface
from adapter.intel.builds import find_build
from adapter.intel.foreign import Foreign, addresses, handle_at
from adapter.intel.heap_order import devices_in_order
from adapter.intel.library import Library, array, block
from adapter.intel.objects import Buffer, Device, Event, Graph, Program, UsmPool
from adapter.intel.queues import CommandBuffer, Queue
from adapter.intel.variables import settings_of_binary
from l0sim import (
    InputError,
    KernelCode,
    Machine,
    MemoryType,
    Pointer,
    ZeCommandList,
    ZeContext,
    ZeEvent,
)


class Backend(handles.Backend):
    """The library is loaded now, and started by the first call that needs it."""

    def __init__(
        self,
        machine: Machine,
        name: str,
        env: Mapping[str, str],
        default: Callable[[Settings], str],
    ) -> None:
        """`default` foretells whether a build that is left to choose takes v1 or v2."""
        build = find_build(name)
        # The variables that we know tell the growth check the library's habits.
        settings = settings_of_binary(env, build.release)
        self.name = build.adapter or (default(settings) if build.has("v2") else "v1")
        self.lends_events = self.name == "v2"
        if self.name == "v1":
            self.cleanup_interval = settings.cleanup_interval
        self._build = build
        self._machine = machine
        self._ur = Library(machine, build, env)

    def devices(self) -> Sequence[Device]:
        return self._devices

    def create_context(self, devices: Sequence[handles.Device]) -> "Context":
        given = {"DeviceCount": len(devices), "phDevices": addresses(devices)}
        return handle_at(
            Context, self._ur, self._ur.fetch("urContextCreate", "phContext", **given), None
        )

    def wait(self, events: Sequence[handles.Event]) -> None:
        self._ur("urEventWait", numEvents=len(events), phEventWaitList=addresses(events))

    @cached_property
    def _devices(self) -> list[Device]:
        ur, names = self._ur, "NumEntries phDevices pNumDevices"
        with devices_in_order(self._machine):
            platform = self._find_platform()
            devices = ur.enumerate(
                "urDeviceGet", names, hPlatform=platform, DeviceType=interface.GPU
            )
        return [Device(ur, device) for device in devices]

    def _find_platform(self) -> int:
        ur, wanted = self._ur, self._build.adapter
        ur("urLoaderInit")
        for adapter in ur.enumerate("urAdapterGet", "NumEntries phAdapters pNumAdapters"):
            backend = ur.query("urAdapterGetInfo", adapter, interface.ADAPTER_INFO_BACKEND, 4)
            if backend != interface.LEVEL_ZERO_BACKEND:
                continue
            names = "NumEntries phPlatforms pNumPlatforms"
            given = {"hAdapter": adapter, "phAdapters": array("P", [adapter]), "NumAdapters": 1}
            for platform in ur.enumerate("urPlatformGet", names, **given):
                name = block(256)
                asked = {"propName": interface.PLATFORM_INFO_NAME, "propSize": len(name)}
                ur("urPlatformGetInfo", hPlatform=platform, pPropValue=name, **asked)
                if wanted in (None, "v2" if b"V2" in name.value else "v1"):
                    return platform
        raise InputError(
            f"the build of UR in {self._build.files.libraries} found no {wanted or 'Level Zero'} "
            "platform. --env 'UR_LOG_LOADER=level:debug;output:stderr' shows what it loads"
        )


class Context(handles.Context):
    foreign: Foreign

    def retain(self) -> None:
        self.foreign.call("urContextRetain")

    def release(self) -> None:
        self.foreign.release("urContextRelease", self)

    def create_queue(
        self, device: handles.Device, flags: QueueFlag, compute_index: int | None
    ) -> Queue:
        index = (
            None if compute_index is None else block(interface.QUEUE_INDEX(compute_index % 2**32))
        )
        properties = interface.QUEUE(flags, then=index)
        address = self.foreign.fetch(
            "urQueueCreate", "phQueue", hDevice=device, pProperties=properties
        )
        return handle_at(Queue, self.foreign.ur, address, self, device=device, flags=flags)

    def create_program(self, il: bytes | Sequence[KernelCode]) -> Program:
        image = il if isinstance(il, bytes) else self.foreign.ur.driver.module_image(il)
        address = self.foreign.fetch(
            "urProgramCreateWithIL", "phProgram", pIL=image, length=len(image)
        )
        return handle_at(Program, self.foreign.ur, address, self)

    def create_pool(self, device: handles.Device | None) -> UsmPool:
        function, output = (
            ("urUSMPoolCreateExp", "pPool") if device else ("urUSMPoolCreate", "ppPool")
        )
        address = self.foreign.fetch(function, output, hDevice=device, pPoolDesc=interface.POOL(0))
        return handle_at(UsmPool, self.foreign.ur, address, self, device=device)

    def allocate(
        self,
        memory_type: MemoryType,
        size: int,
        device: handles.Device | None,
        pool: handles.UsmPool | None = None,
    ) -> Pointer:
        # UR leaves this test to its validation layer.
        if not 0 < size < 2**64:
            raise UrError(UrResult.INVALID_USM_SIZE, f"the size is {size:,}")
        function = f"urUSM{memory_type.name.title()}Alloc"
        return self.foreign.ur.driver.adopt(
            self.foreign.fetch(function, "ppMem", hDevice=device, pool=pool, size=size), size
        )

    def free(self, pointer: Pointer) -> None:
        self.foreign.call("urUSMFree", pMem=pointer)

    def create_buffer(self, flags: MemFlag, size: int, host: Pointer | None) -> Buffer:
        properties = host and interface.BUFFER(self.foreign.ur.driver.address_of(host))
        given = {"flags": flags, "size": size, "pProperties": properties}
        return handle_at(
            Buffer,
            self.foreign.ur,
            self.foreign.fetch("urMemBufferCreate", "phBuffer", **given),
            self,
            size=size,
        )

    def native(self) -> ZeContext:
        native = self.foreign.fetch("urContextGetNativeHandle", "phNativeContext")
        return cast(ZeContext, self.foreign.ur.driver.object_of(native))

    def import_event(self, native: ZeEvent | None, properties: NativeProperties | None) -> Event:
        address = self.foreign.ur.fetch(
            "urEventCreateWithNativeHandle",
            "phEvent",
            hNativeEvent=self.foreign.ur.driver.handle_of(native),
            hContext=self,
            pProperties=properties and interface.NATIVE_EVENT(properties.owned),
        )
        return handle_at(Event, self.foreign.ur, address, self)

    def import_queue(
        self, native: handles.NativeQueue, device: handles.Device, flags: QueueFlag, owned: bool
    ) -> Queue:
        is_immediate = block(int(isinstance(native, ZeCommandList)).to_bytes(4, "little"))
        desc = block(interface.NATIVE_QUEUE_DESC(addressof(is_immediate)))
        properties = block(interface.QUEUE(flags, then=desc))
        address = self.foreign.ur.fetch(
            "urQueueCreateWithNativeHandle",
            "phQueue",
            hNativeQueue=self.foreign.ur.driver.handle_of(native),
            hContext=self,
            hDevice=device,
            pProperties=interface.NATIVE_QUEUE(owned, then=properties),
        )
        return handle_at(Queue, self.foreign.ur, address, self, device=device, flags=flags)

    def create_event(self, device: handles.Device, profiling: bool) -> Event:
        desc = interface.EVENT(profiling)
        address = self.foreign.fetch("urEventCreateExp", "phEvent", hDevice=device, pEventDesc=desc)
        return handle_at(Event, self.foreign.ur, address, self)

    def create_command_buffer(
        self, device: handles.Device, traits: handles.CommandBufferTraits
    ) -> CommandBuffer:
        desc = interface.COMMAND_BUFFER(*traits)
        address = self.foreign.fetch(
            "urCommandBufferCreateExp", "phCommandBuffer", hDevice=device, pCommandBufferDesc=desc
        )
        fields = {"device": device, "updatable": traits.updatable}
        return handle_at(
            CommandBuffer, self.foreign.ur, address, self, **fields, buffers={}, launches={}
        )

    def create_graph(self) -> Graph:
        return handle_at(
            Graph, self.foreign.ur, self.foreign.fetch("urGraphCreateExp", "phGraph"), self
        )
