"""Commands on USM and pageable memory."""

from collections.abc import Sequence

from adapter.api.base import entry
from adapter.api.commands import Advise, Allocate, Copy, CopyRows, Fill, FillRows, Free, Prefetch
from adapter.api.contexts import ContextCalls
from adapter.api.handles import Event, Queue
from adapter.api.queues import OutEvent, QueueCalls
from adapter.api.types import UrError, UrResult
from l0sim import MemoryType, Pointer, ZeError


class UsmCalls(QueueCalls, ContextCalls):
    @entry("urEnqueueUSMFill")
    def enqueue_usm_fill(
        self,
        queue: Queue,
        destination: Pointer,
        pattern: bytes,
        size: int,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        self._check_pointer(destination)
        self._check_enqueue(queue, wait)
        return self._enqueue(queue, self._usm_fill(destination, pattern, size), wait, event)

    @entry("urEnqueueUSMMemcpy")
    def enqueue_usm_memcpy(
        self,
        queue: Queue,
        destination: Pointer,
        source: Pointer,
        size: int,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        self._check_pointer(destination)
        self._check_pointer(source)
        self._check_enqueue(queue, wait)
        self._check_range(size, destination)
        self._check_range(size, source)
        return self._enqueue(queue, Copy(destination, source, size), wait, event, blocking)

    @entry("urEnqueueUSMFill2D")
    def enqueue_usm_fill_2d(
        self,
        queue: Queue,
        destination: Pointer,
        pitch: int,
        pattern: bytes,
        width: int,
        height: int,
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Fill `height` rows of `width` bytes, which start `pitch` bytes apart."""
        self._check_rows(destination, pitch, width, height)
        self._check_enqueue(queue, wait)
        fill = FillRows(destination, pitch, self._pattern(pattern, width * height), width, height)
        return self._enqueue(queue, fill, wait, event)

    @entry("urEnqueueUSMMemcpy2D")
    def enqueue_usm_memcpy_2d(
        self,
        queue: Queue,
        destination: Pointer,
        destination_pitch: int,
        source: Pointer,
        source_pitch: int,
        width: int,
        height: int,
        *,
        blocking: bool = False,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        self._check_rows(destination, destination_pitch, width, height)
        self._check_rows(source, source_pitch, width, height)
        self._check_enqueue(queue, wait)
        copy = CopyRows(destination, destination_pitch, source, source_pitch, width, height)
        return self._enqueue(queue, copy, wait, event, blocking)

    @entry("urEnqueueUSMPrefetch")
    def enqueue_usm_prefetch(
        self,
        queue: Queue,
        start: Pointer,
        size: int,
        *,
        to_device: bool = True,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        self._check_span(start, size)
        self._check_enqueue(queue, wait)
        return self._enqueue(queue, Prefetch(start, size, to_device), wait, event)

    @entry("urEnqueueUSMAdvise")
    def enqueue_usm_advise(
        self, queue: Queue, start: Pointer, size: int, advice: int = 0, *, event: bool = False
    ) -> OutEvent:
        self._check_span(start, size)
        self._check(queue, Queue)
        return self._enqueue(queue, Advise(start, size, advice), (), event)

    @entry("urEnqueueUSMDeviceAllocExp")
    def enqueue_usm_device_alloc_exp(
        self, queue: Queue, size: int, *, wait: Sequence[Event] = (), event: bool = False
    ) -> tuple[Pointer, OutEvent]:
        """Return memory that later commands of the queue may use, and the event or None."""
        return self._enqueue_allocation(queue, MemoryType.DEVICE, size, wait, event)

    @entry("urEnqueueUSMSharedAllocExp")
    def enqueue_usm_shared_alloc_exp(
        self, queue: Queue, size: int, *, wait: Sequence[Event] = (), event: bool = False
    ) -> tuple[Pointer, OutEvent]:
        return self._enqueue_allocation(queue, MemoryType.SHARED, size, wait, event)

    @entry("urEnqueueUSMHostAllocExp")
    def enqueue_usm_host_alloc_exp(
        self, queue: Queue, size: int, *, wait: Sequence[Event] = (), event: bool = False
    ) -> tuple[Pointer, OutEvent]:
        return self._enqueue_allocation(queue, MemoryType.HOST, size, wait, event)

    @entry("urEnqueueUSMFreeExp")
    def enqueue_usm_free_exp(
        self, queue: Queue, start: Pointer, *, wait: Sequence[Event] = (), event: bool = False
    ) -> OutEvent:
        """Free USM once the commands that this one follows have run."""
        self._check_enqueue(queue, wait)
        origin = self._give_up_usm(queue.context, start)
        try:
            return self._enqueue(queue, Free(start), wait, event)
        except (UrError, ZeError):
            self._ledger.usm[start] = queue.context, origin
            raise

    def _enqueue_allocation(
        self, queue: Queue, memory_type: MemoryType, size: int, wait: Sequence[Event], want: bool
    ) -> tuple[Pointer, OutEvent]:
        self._check_enqueue(queue, wait)
        command = Allocate(memory_type, size)
        event = self._enqueue(queue, command, wait, want)
        assert command.result is not None
        self._ledger.usm[command.result] = queue.context, self._call
        return command.result, event

    def _usm_fill(self, destination: Pointer, pattern: bytes, size: int) -> Fill:
        self._check_range(size, destination)
        return Fill(destination, self._pattern(pattern, size), size)

    def _check_span(self, start: Pointer, size: int) -> None:
        self._check_pointer(start)
        self._check_range(size, start)

    def _check_rows(self, start: Pointer, pitch: int, width: int, height: int) -> None:
        self._check_pointer(start)
        if not 0 < width <= pitch or height <= 0:
            reason = f"{height} rows of {width} bytes do not suit a pitch of {pitch}"
            raise UrError(UrResult.INVALID_SIZE, reason)
        self._check_range((height - 1) * pitch + width, start)

    def _pattern(self, pattern: bytes, size: int) -> bytes:
        if pattern is None:
            raise UrError(UrResult.INVALID_NULL_POINTER, "the pattern is null")
        if type(pattern) is not bytes:
            pattern = memoryview(pattern).tobytes()
        if not pattern or size % len(pattern):
            reason = f"a pattern of {len(pattern)} bytes does not divide {size}"
            raise UrError(UrResult.INVALID_SIZE, reason)
        return pattern
