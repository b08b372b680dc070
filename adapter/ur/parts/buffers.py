"""Buffers, and the commands on them."""

from collections.abc import Sequence

from adapter.api.commands import Box, Copy, CopyBox, Fill, InBuffer, Map, Triple, Unmap
from adapter.api.handles import Buffer, Context, Event, Queue
from adapter.api.types import CommandType, MapFlag, MemFlag, UrError, UrResult
from adapter.contract.records import Role
from adapter.ur.arguments import bits, check_range, pattern_for
from adapter.ur.declaration import OutEvent, UrFunction
from l0sim import Pointer

COPY_NAMES = {
    "source": ("hBufferSrc", "hSrcMem"),
    "destination": ("hBufferDst", "hDstMem"),
    "source_offset": ("srcOffset",),
    "destination_offset": ("dstOffset",),
}
_RECT_NAMES = {
    "buffer_origin": "bufferOrigin",
    "host_origin": "hostOrigin",
    "buffer_row_pitch": "bufferRowPitch",
    "buffer_slice_pitch": "bufferSlicePitch",
    "host_row_pitch": "hostRowPitch",
    "host_slice_pitch": "hostSlicePitch",
}
_COPY_RECT_NAMES = {
    "source": "hBufferSrc",
    "destination": "hBufferDst",
    "source_origin": "srcOrigin",
    "destination_origin": "dstOrigin",
    "source_row_pitch": "srcRowPitch",
    "source_slice_pitch": "srcSlicePitch",
    "destination_row_pitch": "dstRowPitch",
    "destination_slice_pitch": "dstSlicePitch",
}
_NEEDS_HOST_POINTER = MemFlag.USE_HOST_POINTER | MemFlag.ALLOC_COPY_HOST_POINTER


class Buffers:
    @UrFunction("urMemBufferCreate")
    def mem_buffer_create(
        self,
        context: Context,
        size: int,
        flags: int = MemFlag.READ_WRITE,
        host: Pointer | None = None,
    ) -> Buffer:
        """Return a buffer, which every device of the context can use in turn."""
        flags = bits(MemFlag, flags)
        if size <= 0:
            raise UrError(UrResult.INVALID_BUFFER_SIZE, f"the size is {size}")
        if (host is not None) != bool(flags & _NEEDS_HOST_POINTER):
            reason = f"a host pointer goes with one of {_NEEDS_HOST_POINTER.name}"
            raise UrError(UrResult.INVALID_HOST_PTR, reason)
        if host is not None:
            check_range(host, size)
        return context.create_buffer(flags, size, host)

    @UrFunction("urMemBufferPartition", logged={"return": "phMem"})
    def mem_buffer_partition(
        self, buffer: Buffer, origin: int, size: int, flags: int = MemFlag.READ_WRITE
    ) -> Buffer:
        """Return a sub-buffer, which is a view of the same bytes."""
        if buffer.parent is not None:
            raise UrError(UrResult.INVALID_MEM_OBJECT, f"{buffer} is a sub-buffer itself")
        if size <= 0 or not 0 <= origin <= buffer.size - size:
            reason = f"{size} bytes at {origin} are not inside {buffer}"
            raise UrError(UrResult.INVALID_BUFFER_SIZE, reason)
        return buffer.partition(bits(MemFlag, flags), origin, size)

    @UrFunction("urMemRetain", Role.RETAIN, logged={"buffer": "hMem"})
    def mem_retain(self, buffer: Buffer) -> None:
        """Take another reference to the buffer."""
        buffer.retain()

    @UrFunction("urMemRelease", Role.RELEASE, logged={"buffer": "hMem"})
    def mem_release(self, buffer: Buffer) -> None:
        """Give back a reference to the buffer."""
        buffer.release()

    @UrFunction("urEnqueueMemBufferRead", Role.COMMAND)
    def enqueue_mem_buffer_read(
        self,
        queue: Queue,
        buffer: Buffer,
        offset: int,
        size: int,
        destination: Pointer,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Copy `size` bytes from `offset` in the buffer to the host's `destination`."""
        return queue.enqueue(buffer_read(buffer, offset, size, destination), wait, event, blocking)

    @UrFunction("urEnqueueMemBufferWrite", Role.COMMAND)
    def enqueue_mem_buffer_write(
        self,
        queue: Queue,
        buffer: Buffer,
        offset: int,
        size: int,
        source: Pointer,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Copy `size` bytes from the host's `source` to `offset` in the buffer."""
        return queue.enqueue(buffer_write(buffer, offset, size, source), wait, event, blocking)

    @UrFunction("urEnqueueMemBufferCopy", Role.COMMAND, logged=COPY_NAMES)
    def enqueue_mem_buffer_copy(
        self,
        queue: Queue,
        source: Buffer,
        destination: Buffer,
        source_offset: int,
        destination_offset: int,
        size: int,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Copy between buffers. As in UR, the source comes first."""
        copy = buffer_copy(source, destination, source_offset, destination_offset, size)
        return queue.enqueue(copy, wait, event, False)

    @UrFunction("urEnqueueMemBufferReadRect", Role.COMMAND, logged=_RECT_NAMES)
    def enqueue_mem_buffer_read_rect(
        self,
        queue: Queue,
        buffer: Buffer,
        buffer_origin: Triple,
        host_origin: Triple,
        region: Triple,
        buffer_row_pitch: int,
        buffer_slice_pitch: int,
        host_row_pitch: int,
        host_slice_pitch: int,
        destination: Pointer,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Copy a region of (bytes, rows, slices) to the host. A pitch of 0 leaves no gap."""
        inside = _box(buffer, buffer_origin, region, buffer_row_pitch, buffer_slice_pitch)
        host = _box(destination, host_origin, region, host_row_pitch, host_slice_pitch)
        copy = CopyBox(host, inside, _triple(region), CommandType.MEM_BUFFER_READ_RECT)
        return queue.enqueue(copy, wait, event, blocking)

    @UrFunction("urEnqueueMemBufferWriteRect", Role.COMMAND, logged=_RECT_NAMES)
    def enqueue_mem_buffer_write_rect(
        self,
        queue: Queue,
        buffer: Buffer,
        buffer_origin: Triple,
        host_origin: Triple,
        region: Triple,
        buffer_row_pitch: int,
        buffer_slice_pitch: int,
        host_row_pitch: int,
        host_slice_pitch: int,
        source: Pointer,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """As `enqueue_mem_buffer_read_rect`, from the host to the buffer."""
        inside = _box(buffer, buffer_origin, region, buffer_row_pitch, buffer_slice_pitch)
        host = _box(source, host_origin, region, host_row_pitch, host_slice_pitch)
        copy = CopyBox(inside, host, _triple(region), CommandType.MEM_BUFFER_WRITE_RECT)
        return queue.enqueue(copy, wait, event, blocking)

    @UrFunction("urEnqueueMemBufferCopyRect", Role.COMMAND, logged=_COPY_RECT_NAMES)
    def enqueue_mem_buffer_copy_rect(
        self,
        queue: Queue,
        source: Buffer,
        destination: Buffer,
        source_origin: Triple,
        destination_origin: Triple,
        region: Triple,
        source_row_pitch: int,
        source_slice_pitch: int,
        destination_row_pitch: int,
        destination_slice_pitch: int,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """As `enqueue_mem_buffer_read_rect`, between buffers."""
        pitches = destination_row_pitch, destination_slice_pitch
        to = _box(destination, destination_origin, region, *pitches)
        origin = _box(source, source_origin, region, source_row_pitch, source_slice_pitch)
        copy = CopyBox(to, origin, _triple(region), CommandType.MEM_BUFFER_COPY_RECT)
        return queue.enqueue(copy, wait, event, False)

    @UrFunction("urEnqueueMemBufferFill", Role.COMMAND)
    def enqueue_mem_buffer_fill(
        self,
        queue: Queue,
        buffer: Buffer,
        pattern: bytes,
        offset: int,
        size: int,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Fill `size` bytes from `offset` with copies of `pattern`."""
        return queue.enqueue(buffer_fill(buffer, pattern, offset, size), wait, event, False)

    @UrFunction("urEnqueueMemBufferMap", Role.COMMAND, logged={"flags": "mapFlags"})
    def enqueue_mem_buffer_map(
        self,
        queue: Queue,
        buffer: Buffer,
        flags: int,
        offset: int,
        size: int,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> tuple[Pointer, OutEvent]:
        """Return the host's view, valid once the command has run, and the event or None."""
        command = Map(_place(buffer, offset, size), size, bits(MapFlag, flags))
        mapped = queue.enqueue(command, wait, event, blocking)
        assert command.result is not None
        return command.result, mapped

    @UrFunction(
        "urEnqueueMemUnmap", Role.COMMAND, logged={"buffer": "hMem", "mapped": "pMappedPtr"}
    )
    def enqueue_mem_unmap(
        self,
        queue: Queue,
        buffer: Buffer,
        mapped: Pointer,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """End a mapping, and give the buffer what the host wrote there."""
        return queue.enqueue(Unmap(buffer, mapped), wait, event, False)


def buffer_read(buffer: Buffer, offset: int, size: int, destination: Pointer) -> Copy:
    check_range(destination, size)
    return Copy(destination, _place(buffer, offset, size), size, CommandType.MEM_BUFFER_READ)


def buffer_write(buffer: Buffer, offset: int, size: int, source: Pointer) -> Copy:
    check_range(source, size)
    return Copy(_place(buffer, offset, size), source, size, CommandType.MEM_BUFFER_WRITE)


def buffer_copy(
    source: Buffer, destination: Buffer, from_offset: int, to_offset: int, size: int
) -> Copy:
    ends = _place(destination, to_offset, size), _place(source, from_offset, size)
    return Copy(*ends, size, CommandType.MEM_BUFFER_COPY)


def buffer_fill(buffer: Buffer, pattern: bytes, offset: int, size: int) -> Fill:
    place = _place(buffer, offset, size)
    return Fill(place, pattern_for(pattern, size), size, CommandType.MEM_BUFFER_FILL, (buffer,))


def _place(buffer: Buffer, offset: int, size: int) -> InBuffer:
    if size <= 0 or not 0 <= offset <= buffer.size - size:
        reason = f"{size} bytes at {offset} are not inside the {buffer.size} of {buffer}"
        raise UrError(UrResult.INVALID_SIZE, reason)
    return InBuffer(buffer, offset)


def _triple(numbers: Sequence[int]) -> Triple:
    if len(numbers) != 3 or min(numbers) < 0:
        raise UrError(UrResult.INVALID_SIZE, f"{numbers} is not (bytes, rows, slices)")
    return numbers[0], numbers[1], numbers[2]


def _box(
    memory: Buffer | Pointer, origin: Triple, region: Triple, row_pitch: int, slice_pitch: int
) -> Box:
    width, height, depth = _triple(region)
    row_pitch = row_pitch or width
    slice_pitch = slice_pitch or height * row_pitch
    fits = 0 < width <= row_pitch and 0 < height * row_pitch <= slice_pitch and depth > 0
    if not fits or slice_pitch % row_pitch:
        reason = f"the region {region} does not suit the pitches {row_pitch} and {slice_pitch}"
        raise UrError(UrResult.INVALID_SIZE, reason)
    place = memory if isinstance(memory, Pointer) else InBuffer(memory, 0)
    box = Box(place, _triple(origin), row_pitch, slice_pitch)
    end = box.offset_of(width, height - 1, depth - 1)
    if isinstance(memory, Pointer):
        check_range(memory, end)
    else:
        _place(memory, 0, end)
    return box
