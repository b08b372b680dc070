"""The handles of Intel's adapter, apart from contexts and queues."""

import struct
from collections.abc import Callable, Sequence
from ctypes import addressof
from functools import cached_property
from typing import Any, cast

from adapter.api import handles
from adapter.api.types import (
    CommandType,
    DeviceInfo,
    EventInfo,
    EventStatus,
    LaunchCapability,
    MemFlag,
    ProfilingInfo,
)
from adapter.intel import interface
from adapter.intel.foreign import Foreign, handle_at
from adapter.intel.library import Library, array, block
from l0sim import Pointer, ZeDevice, ZeEvent

_COMMAND_TYPES = {member.value: member for member in CommandType}


class Stranger:
    """What a query gave for a handle, where the program never had such a handle."""

    def __init__(self, address: int) -> None:
        self._address = address

    def __repr__(self) -> str:
        # A real address would make reports differ between runs. One near null is a constant.
        near_null = (self._address + 4096) % 2**64 < 8192
        return f"the pointer {self._address:#x}" if near_null else "a pointer that is no handle"


class Device(handles.Device):
    def __init__(self, ur: Library, address: int) -> None:
        self.foreign = Foreign(ur, address)
        native = self.foreign.fetch("urDeviceGetNativeHandle", "phNativeDevice")
        self._native: ZeDevice = ur.driver.object_of(native)

    def __repr__(self) -> str:
        return repr(self._native)

    def native(self) -> ZeDevice:
        return self._native

    def partition(self) -> Sequence["Device"]:
        return self._tiles

    def launch_capabilities(self) -> LaunchCapability:
        if self.foreign.ur.has("urEnqueueKernelLaunchCustomExp"):
            handles.unsupported("query for launch capabilities")
        info = DeviceInfo.KERNEL_LAUNCH_CAPABILITIES
        return LaunchCapability(self.foreign.query("urDeviceGetInfo", info, 4))

    @cached_property
    def _tiles(self) -> list["Device"]:
        if not self._native.sub_devices:
            return []
        how = block(struct.pack("II", interface.BY_AFFINITY_DOMAIN, interface.NEXT_PARTITIONABLE))
        tiles = self.foreign.ur.enumerate(
            "urDevicePartition",
            "NumDevices phSubDevices pNumDevicesRet",
            hDevice=self,
            pProperties=interface.PARTITION(addressof(how), 1),
        )
        return [Device(self.foreign.ur, tile) for tile in tiles]


class Event(handles.Event):
    foreign: Foreign
    queue: Any = None
    """The queue that gave it out, which the program may have released since."""

    def retain(self) -> None:
        self.foreign.call("urEventRetain")

    def release(self) -> None:
        self.foreign.release("urEventRelease", self)

    @cached_property
    def type(self) -> CommandType:  # type: ignore[override]
        value = self._info(EventInfo.COMMAND_TYPE, 4)
        return _COMMAND_TYPES.get(value, CommandType.NATIVE_EVENT)

    def command_queue(self) -> handles.Queue | None:
        address = self._info(EventInfo.COMMAND_QUEUE, 8)
        if not address:
            return None
        if self.queue and self.queue.foreign.address == address:
            return cast(handles.Queue, self.queue)
        return cast(
            handles.Queue, self.foreign.ur.known.get(("queue", address)) or Stranger(address)
        )

    def reference_count(self) -> int:
        return self._info(EventInfo.REFERENCE_COUNT, 4)

    def is_complete(self) -> bool:
        return self._info(EventInfo.COMMAND_EXECUTION_STATUS, 4) == EventStatus.COMPLETE

    def time_ns(self, moment: ProfilingInfo) -> int:
        return self.foreign.query("urEventGetProfilingInfo", moment, 8)

    def native(self) -> ZeEvent:
        native = self.foreign.fetch("urEventGetNativeHandle", "phNativeEvent")
        return cast(ZeEvent, self.foreign.ur.driver.object_of(native))

    def set_callback(self, status: int, notify: Callable[[], object]) -> None:
        self.foreign.call(
            "urEventSetCallback", execStatus=status, pfnNotify=self.foreign.ur.callback(notify)
        )

    def _info(self, info: EventInfo, size: int) -> int:
        return self.foreign.query("urEventGetInfo", info, size)


class Buffer(handles.Buffer):
    foreign: Foreign

    def retain(self) -> None:
        self.foreign.call("urMemRetain")

    def release(self) -> None:
        self.foreign.release("urMemRelease", self)

    def partition(self, flags: MemFlag, origin: int, size: int) -> "Buffer":
        region = interface.REGION(origin, size)
        address = self.foreign.fetch("urMemBufferPartition", "phMem", flags=flags, pRegion=region)
        return handle_at(Buffer, self.foreign.ur, address, self.context, size=size, parent=self)


class UsmPool(handles.UsmPool):
    foreign: Foreign
    device: handles.Device | None

    def retain(self) -> None:
        self.foreign.call("urUSMPoolRetain")

    def release(self) -> None:
        if self.device is None or self.held:
            self.foreign.release("urUSMPoolRelease", self)
        else:
            self.foreign.forget(self)
            given = {"hContext": self.context, "hDevice": self.device, "hPool": self}
            self.foreign.ur("urUSMPoolDestroyExp", **given)


class Kernel(handles.Kernel):
    foreign: Foreign
    arguments: dict[int, object]
    """From 2026.2 a kernel keeps none, so each launch brings these."""

    def retain(self) -> None:
        self.foreign.call("urKernelRetain")

    def release(self) -> None:
        self.foreign.release("urKernelRelease", self)

    def set_argument(self, index: int, value: object) -> None:
        if self.foreign.ur.has("urKernelSetArgValue"):
            self.pass_argument(index, value)
        self.arguments[index] = value
        self.buffers.pop(index, None)
        if isinstance(value, handles.Buffer):
            self.buffers[index] = value

    def pass_argument(self, index: int, value: object) -> None:
        if isinstance(value, Buffer):
            self.foreign.call("urKernelSetArgMemObj", argIndex=index, hArgValue=value)
        elif isinstance(value, Pointer | None):
            self.foreign.call("urKernelSetArgPointer", argIndex=index, pArgValue=value)
        else:
            data = self.foreign.ur.driver.argument_bytes(value)
            self.foreign.call(
                "urKernelSetArgValue", argIndex=index, argSize=len(data), pArgValue=data
            )

    def max_cooperative_groups(self, device: handles.Device, local_size: Sequence[int]) -> int:
        function = "urKernelSuggestMaxCooperativeGroupCount"
        return self.foreign.fetch(
            function if self.foreign.ur.has(function) else f"{function}Exp",
            "pGroupCountRet",
            hDevice=device,
            workDim=len(local_size),
            pLocalWorkSize=array("N", local_size),
            localWorkSize=local_size[0],
        )


class Program(handles.Program):
    foreign: Foreign

    def retain(self) -> None:
        self.foreign.call("urProgramRetain")

    def release(self) -> None:
        self.foreign.release("urProgramRelease", self)

    def build(self) -> None:
        self.foreign.ur("urProgramBuild", hContext=self.context, hProgram=self)

    def create_kernel(self, name: str) -> Kernel:
        address = self.foreign.fetch(
            "urKernelCreate", "phKernel", pKernelName=name.encode() + b"\0"
        )
        return handle_at(Kernel, self.foreign.ur, address, self.context, buffers={}, arguments={})


class ExecutableGraph(handles.ExecutableGraph):
    foreign: Foreign

    def release(self) -> None:
        self.foreign.release("urGraphExecutableGraphDestroyExp", self)


class Graph(handles.Graph):
    foreign: Foreign

    def release(self) -> None:
        self.foreign.release("urGraphDestroyExp", self)

    def instantiate(self) -> ExecutableGraph:
        address = self.foreign.fetch("urGraphInstantiateGraphExp", "phExecGraph")
        return handle_at(ExecutableGraph, self.foreign.ur, address, self.context)

    def is_empty(self) -> bool:
        return bool(self.foreign.fetch("urGraphIsEmptyExp", "pResult"))
