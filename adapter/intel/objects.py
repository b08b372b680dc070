"""The handles of Intel's adapter, apart from contexts and queues."""

import struct
from collections.abc import Sequence
from ctypes import addressof
from functools import cached_property
from typing import Any, ClassVar, Self, cast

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
from adapter.intel.library import Library, array, block
from l0sim import Pointer, ZeDevice, ZeEvent

_COMMAND_TYPES = {member.value: member for member in CommandType}


class Foreign(handles.Handle):
    """A handle of the library. Its references are counted there."""

    retained_by: ClassVar[str]
    released_by: ClassVar[str]

    def __init__(self, ur: Library, address: int) -> None:
        self.ur = ur
        self.address = address

    @classmethod
    def at(cls, ur: Library, address: int, context: handles.Context | None, **fields: Any) -> Self:
        """Return the handle that the program holds at `address`, or else a new one."""
        handle: Self | None = ur.known.get((cls.kind, address))
        if handle is None:
            handle = ur.known[cls.kind, address] = cls(ur, address)
            vars(handle).update(fields, context=context or handle)
        return handle

    def retain(self) -> None:
        self.call(self.retained_by)

    def release(self) -> None:
        if not self.held:
            del self.ur.known[self.kind, self.address]
        self.call(self.released_by)

    def call(self, function: str, **arguments: object) -> None:
        """Make a call whose first parameter is this handle."""
        self.ur(function, **self._first(function), **arguments)

    def fetch(self, function: str, output: str, **arguments: object) -> int:
        return self.ur.fetch(function, output, **self._first(function), **arguments)

    def _first(self, function: str) -> dict[str, object]:
        return dict.fromkeys(self.ur.forms.get(function, ())[:1], self.address)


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
        self.ur = ur
        self.address = address
        native = ur.fetch("urDeviceGetNativeHandle", "phNativeDevice", hDevice=address)
        self._native: ZeDevice = ur.driver.object_of(native)

    def __repr__(self) -> str:
        return repr(self._native)

    def native(self) -> ZeDevice:
        return self._native

    def partition(self) -> Sequence["Device"]:
        return self._tiles

    def launch_capabilities(self) -> LaunchCapability:
        if self.ur.has("urEnqueueKernelLaunchCustomExp"):
            handles.unsupported("query for launch capabilities")
        info = DeviceInfo.KERNEL_LAUNCH_CAPABILITIES
        return LaunchCapability(self.ur.query("urDeviceGetInfo", self, info, 4))

    @cached_property
    def _tiles(self) -> list["Device"]:
        if not self._native.sub_devices:
            return []
        how = block(struct.pack("II", interface.BY_AFFINITY_DOMAIN, interface.NEXT_PARTITIONABLE))
        tiles = self.ur.enumerate(
            "urDevicePartition",
            "NumDevices phSubDevices pNumDevicesRet",
            hDevice=self,
            pProperties=interface.PARTITION(addressof(how), 1),
        )
        return [Device(self.ur, tile) for tile in tiles]


class Event(Foreign, handles.Event):
    retained_by, released_by = "urEventRetain", "urEventRelease"
    queue: Foreign | None = None
    """The queue that gave it out, which the program may have released since."""

    @cached_property
    def type(self) -> CommandType:  # type: ignore[override]
        value = self._info(EventInfo.COMMAND_TYPE, 4)
        return _COMMAND_TYPES.get(value, CommandType.NATIVE_EVENT)

    def command_queue(self) -> handles.Queue | None:
        address = self._info(EventInfo.COMMAND_QUEUE, 8)
        if not address:
            return None
        if self.queue and self.queue.address == address:
            return cast(handles.Queue, self.queue)
        return cast(handles.Queue, self.ur.known.get(("queue", address)) or Stranger(address))

    def reference_count(self) -> int:
        return self._info(EventInfo.REFERENCE_COUNT, 4)

    def is_complete(self) -> bool:
        return self._info(EventInfo.COMMAND_EXECUTION_STATUS, 4) == EventStatus.COMPLETE

    def time_ns(self, moment: ProfilingInfo) -> int:
        return self.ur.query("urEventGetProfilingInfo", self, moment, 8)

    def native(self) -> ZeEvent:
        native = self.fetch("urEventGetNativeHandle", "phNativeEvent")
        return cast(ZeEvent, self.ur.driver.object_of(native))

    def _info(self, info: EventInfo, size: int) -> int:
        return self.ur.query("urEventGetInfo", self, info, size)


class Buffer(Foreign, handles.Buffer):
    retained_by, released_by = "urMemRetain", "urMemRelease"

    def partition(self, flags: MemFlag, origin: int, size: int) -> "Buffer":
        region = interface.REGION(origin, size)
        address = self.fetch("urMemBufferPartition", "phMem", flags=flags, pRegion=region)
        return Buffer.at(self.ur, address, self.context, size=size, parent=self)


class Kernel(Foreign, handles.Kernel):
    retained_by, released_by = "urKernelRetain", "urKernelRelease"
    arguments: dict[int, object]
    """From 2026.2 a kernel keeps none, so each launch brings these."""

    def set_argument(self, index: int, value: object) -> None:
        if self.ur.has("urKernelSetArgValue"):
            self.pass_argument(index, value)
        self.arguments[index] = value
        self.buffers.pop(index, None)
        if isinstance(value, handles.Buffer):
            self.buffers[index] = value

    def pass_argument(self, index: int, value: object) -> None:
        if isinstance(value, Buffer):
            self.call("urKernelSetArgMemObj", argIndex=index, hArgValue=value)
        elif isinstance(value, Pointer | None):
            self.call("urKernelSetArgPointer", argIndex=index, pArgValue=value)
        else:
            data = self.ur.driver.argument_bytes(value)
            self.call("urKernelSetArgValue", argIndex=index, argSize=len(data), pArgValue=data)

    def max_cooperative_groups(self, device: handles.Device, local_size: Sequence[int]) -> int:
        function = "urKernelSuggestMaxCooperativeGroupCount"
        return self.fetch(
            function if self.ur.has(function) else f"{function}Exp",
            "pGroupCountRet",
            hDevice=device,
            workDim=len(local_size),
            pLocalWorkSize=array("N", local_size),
            localWorkSize=local_size[0],
        )


class Program(Foreign, handles.Program):
    retained_by, released_by = "urProgramRetain", "urProgramRelease"

    def build(self) -> None:
        self.ur("urProgramBuild", hContext=self.context, hProgram=self)

    def create_kernel(self, name: str) -> Kernel:
        address = self.fetch("urKernelCreate", "phKernel", pKernelName=name.encode() + b"\0")
        return Kernel.at(self.ur, address, self.context, buffers={}, arguments={})


class ExecutableGraph(Foreign, handles.ExecutableGraph):
    released_by = "urGraphExecutableGraphDestroyExp"


class Graph(Foreign, handles.Graph):
    released_by = "urGraphDestroyExp"

    def instantiate(self) -> ExecutableGraph:
        address = self.fetch("urGraphInstantiateGraphExp", "phExecGraph")
        return ExecutableGraph.at(self.ur, address, self.context)

    def is_empty(self) -> bool:
        return bool(self.fetch("urGraphIsEmptyExp", "pResult"))
