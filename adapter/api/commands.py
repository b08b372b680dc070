"""The work that a program enqueues, as data. The API has validated it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from attrs import define

from adapter.api.handles import Buffer, CommandBuffer, ExecutableGraph, Kernel, UsmPool
from adapter.api.types import CommandType, LaunchProperties, MapFlag
from l0sim import MemoryType, Pointer


class InBuffer(NamedTuple):
    buffer: Buffer
    offset: int


Place = Pointer | InBuffer
Triple = tuple[int, int, int]
"""Bytes, rows and slices."""


class Box(NamedTuple):
    """Where a rectangular copy lies in the memory that starts at `place`."""

    place: Place
    origin: Triple
    row_pitch: int
    slice_pitch: int

    def offset_of(self, x: int, y: int, z: int) -> int:
        """Return the offset from `place` of a byte of the box."""
        left, top, front = self.origin
        return left + x + (top + y) * self.row_pitch + (front + z) * self.slice_pitch


class Command:
    __slots__ = ()

    @property
    def buffers(self) -> Sequence[Buffer]:
        return ()


@define
class Fill(Command):
    destination: Place
    pattern: bytes
    size: int
    type: CommandType = CommandType.USM_FILL
    buffers: Sequence[Buffer] = ()


@define
class Copy(Command):
    destination: Place
    source: Place
    size: int
    type: CommandType = CommandType.USM_MEMCPY

    @property
    def buffers(self) -> Sequence[Buffer]:
        return [end.buffer for end in (self.destination, self.source) if isinstance(end, InBuffer)]


@define
class CopyBox(Command):
    destination: Box
    source: Box
    region: Triple
    type: CommandType

    @property
    def buffers(self) -> Sequence[Buffer]:
        ends = self.destination.place, self.source.place
        return [end.buffer for end in ends if isinstance(end, InBuffer)]


@define
class FillRows(Command):
    destination: Pointer
    pitch: int
    pattern: bytes
    width: int
    height: int


@define
class CopyRows(Command):
    destination: Pointer
    destination_pitch: int
    source: Pointer
    source_pitch: int
    width: int
    height: int


@define
class Prefetch(Command):
    start: Pointer
    size: int
    to_device: bool


@define
class Advise(Command):
    start: Pointer
    size: int
    advice: int


@define
class Map(Command):
    place: InBuffer
    size: int
    flags: MapFlag
    result: Pointer | None = None
    """The adapter puts the host's view here."""

    @property
    def buffers(self) -> Sequence[Buffer]:
        return self.place[:1]


@define
class Unmap(Command):
    buffer: Buffer
    mapped: Pointer

    @property
    def buffers(self) -> Sequence[Buffer]:
        return (self.buffer,)


@define
class Allocate(Command):
    memory_type: MemoryType
    size: int
    pool: UsmPool | None = None
    result: Pointer | None = None
    """The adapter puts the allocation here."""


@define
class Free(Command):
    start: Pointer
    pool: UsmPool | None = None


@define
class Launch(Command):
    kernel: Kernel
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    offset: tuple[int, ...] | None
    properties: LaunchProperties = ()
    arguments: tuple[object, ...] | None = None
    """None leaves the kernel the arguments that it has."""
    entry_point: str = "urEnqueueKernelLaunch"
    label: str | None = None
    """In a command buffer, the name by which it can be updated."""
    alternatives: Sequence[Kernel] = ()
    """The kernels that an update may give it."""

    @property
    def buffers(self) -> Sequence[Buffer]:
        if self.arguments is None:
            return list(self.kernel.buffers.values())
        return [value for value in self.arguments if isinstance(value, Buffer)]


@define
class LaunchUpdate:
    """What changes of the recorded launch with that label. None leaves a part as it is."""

    label: str
    kernel: Kernel | None
    arguments: Mapping[int, object]
    global_size: tuple[int, ...] | None
    local_size: tuple[int, ...] | None
    offset: tuple[int, ...] | None

    @property
    def buffers(self) -> Sequence[Buffer]:
        return [value for value in self.arguments.values() if isinstance(value, Buffer)]


@define
class Timestamp(Command):
    pass


@define
class HostTask(Command):
    function: Callable[[], object]


@define
class RunGraph(Command):
    graph: ExecutableGraph


@define
class RunCommandBuffer(Command):
    command_buffer: CommandBuffer

    @property
    def buffers(self) -> Sequence[Buffer]:
        return list(self.command_buffer.buffers)
