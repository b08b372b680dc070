"""Buffers, and the commands on them."""

from collections.abc import Sequence

from adapter.api.base import entry
from adapter.api.commands import Copy, Fill, InBuffer, Map, Unmap
from adapter.api.handles import Buffer, Context, Event, Queue
from adapter.api.queues import OutEvent
from adapter.api.types import CommandType, MapFlag, MemFlag, UrError, UrResult
from adapter.api.usm import UsmCalls
from l0sim import Pointer

_NEEDS_HOST_POINTER = MemFlag.USE_HOST_POINTER | MemFlag.ALLOC_COPY_HOST_POINTER


class BufferCalls(UsmCalls):
    @entry("urMemBufferCreate")
    def mem_buffer_create(
        self,
        context: Context,
        size: int,
        flags: int = MemFlag.READ_WRITE,
        host: Pointer | None = None,
    ) -> Buffer:
        """Return a buffer, which every device of the context can use in turn."""
        self._check(context, Context)
        flags = self._bits(MemFlag, flags)
        if size <= 0:
            raise UrError(UrResult.INVALID_BUFFER_SIZE, f"the size is {size}")
        if (host is not None) != bool(flags & _NEEDS_HOST_POINTER):
            reason = f"a host pointer goes with one of {_NEEDS_HOST_POINTER.name}"
            raise UrError(UrResult.INVALID_HOST_PTR, reason)
        if host is not None:
            self._check_span(host, size)
        return self._hand_out(context.create_buffer(flags, size, host))

    @entry("urMemBufferPartition")
    def mem_buffer_partition(
        self, buffer: Buffer, origin: int, size: int, flags: int = MemFlag.READ_WRITE
    ) -> Buffer:
        """Return a sub-buffer, which is a view of the same bytes."""
        self._check(buffer, Buffer)
        if buffer.parent is not None:
            raise UrError(UrResult.INVALID_MEM_OBJECT, f"{buffer} is a sub-buffer itself")
        if size <= 0 or not 0 <= origin <= buffer.size - size:
            reason = f"{size} bytes at {origin} are not inside {buffer}"
            raise UrError(UrResult.INVALID_BUFFER_SIZE, reason)
        return self._hand_out(buffer.partition(self._bits(MemFlag, flags), origin, size))

    @entry("urMemRetain")
    def mem_retain(self, buffer: Buffer) -> None:
        self._retain(buffer, Buffer)

    @entry("urMemRelease")
    def mem_release(self, buffer: Buffer) -> None:
        self._release(buffer, Buffer)

    @entry("urEnqueueMemBufferRead")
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
        self._check_enqueue(queue, wait)
        read = self._buffer_read(buffer, offset, size, destination)
        return self._enqueue(queue, read, wait, event, blocking)

    @entry("urEnqueueMemBufferWrite")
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
        self._check_enqueue(queue, wait)
        write = self._buffer_write(buffer, offset, size, source)
        return self._enqueue(queue, write, wait, event, blocking)

    @entry("urEnqueueMemBufferCopy")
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
        self._check_enqueue(queue, wait)
        copy = self._buffer_copy(source, destination, source_offset, destination_offset, size)
        return self._enqueue(queue, copy, wait, event)

    @entry("urEnqueueMemBufferFill")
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
        self._check_enqueue(queue, wait)
        return self._enqueue(queue, self._buffer_fill(buffer, pattern, offset, size), wait, event)

    @entry("urEnqueueMemBufferMap")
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
        self._check_enqueue(queue, wait)
        command = Map(self._place(buffer, offset, size), size, self._bits(MapFlag, flags))
        mapped = self._enqueue(queue, command, wait, event, blocking)
        assert command.result is not None
        return command.result, mapped

    @entry("urEnqueueMemUnmap")
    def enqueue_mem_unmap(
        self,
        queue: Queue,
        buffer: Buffer,
        mapped: Pointer,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        self._check_pointer(mapped)
        self._check_enqueue(queue, wait)
        self._check(buffer, Buffer)
        return self._enqueue(queue, Unmap(buffer, mapped), wait, event)

    def _place(self, buffer: Buffer, offset: int, size: int) -> InBuffer:
        self._check(buffer, Buffer)
        if size <= 0 or not 0 <= offset <= buffer.size - size:
            reason = f"{size} bytes at {offset} are not inside the {buffer.size} of {buffer}"
            raise UrError(UrResult.INVALID_SIZE, reason)
        return InBuffer(buffer, offset)

    def _buffer_read(self, buffer: Buffer, offset: int, size: int, destination: Pointer) -> Copy:
        self._check_span(destination, size)
        source = self._place(buffer, offset, size)
        return Copy(destination, source, size, CommandType.MEM_BUFFER_READ)

    def _buffer_write(self, buffer: Buffer, offset: int, size: int, source: Pointer) -> Copy:
        self._check_span(source, size)
        return Copy(self._place(buffer, offset, size), source, size, CommandType.MEM_BUFFER_WRITE)

    def _buffer_copy(
        self, source: Buffer, destination: Buffer, from_offset: int, to_offset: int, size: int
    ) -> Copy:
        ends = self._place(destination, to_offset, size), self._place(source, from_offset, size)
        return Copy(*ends, size, CommandType.MEM_BUFFER_COPY)

    def _buffer_fill(self, buffer: Buffer, pattern: bytes, offset: int, size: int) -> Fill:
        place = self._place(buffer, offset, size)
        return Fill(place, self._pattern(pattern, size), size, CommandType.MEM_BUFFER_FILL)
