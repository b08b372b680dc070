"""Commands on USM and pageable memory."""

from collections.abc import Sequence

from adapter.api.commands import Advise, Allocate, Copy, CopyRows, Fill, FillRows, Free, Prefetch
from adapter.api.handles import Event, Queue, UsmPool
from adapter.api.types import UrError, UrResult
from adapter.contract.records import Role
from adapter.ur.arguments import check_range, pattern_for
from adapter.ur.declaration import OutEvent, UrFunction
from l0sim import MemoryType, Pointer


class Usm:
    @UrFunction("urEnqueueUSMFill", Role.SINGLE_COMMAND, logged={"destination": "pMem"})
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
        """Fill `size` bytes with copies of `pattern`."""
        return queue.enqueue(usm_fill(destination, pattern, size), wait, event, False)

    @UrFunction("urEnqueueUSMMemcpy", Role.SINGLE_COMMAND)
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
        """Copy `size` bytes. Either end may be pageable memory."""
        return queue.enqueue(usm_copy(destination, source, size), wait, event, blocking)

    @UrFunction("urEnqueueUSMFill2D", Role.COMMAND, logged={"destination": "pMem"})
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
        _check_rows(destination, pitch, width, height)
        fill = FillRows(destination, pitch, pattern_for(pattern, width * height), width, height)
        return queue.enqueue(fill, wait, event, False)

    @UrFunction(
        "urEnqueueUSMMemcpy2D",
        Role.COMMAND,
        logged={"destination_pitch": "dstPitch", "source_pitch": "srcPitch"},
    )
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
        """Copy `height` rows of `width` bytes. A pitch is the distance between rows."""
        _check_rows(destination, destination_pitch, width, height)
        _check_rows(source, source_pitch, width, height)
        copy = CopyRows(destination, destination_pitch, source, source_pitch, width, height)
        return queue.enqueue(copy, wait, event, blocking)

    @UrFunction("urEnqueueUSMPrefetch", Role.COMMAND, logged={"start": "pMem"})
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
        """Hint that shared memory should move to the queue's device, or else to the host."""
        check_range(start, size)
        return queue.enqueue(Prefetch(start, size, to_device), wait, event, False)

    @UrFunction("urEnqueueUSMAdvise", Role.COMMAND, logged={"start": "pMem"})
    def enqueue_usm_advise(
        self, queue: Queue, start: Pointer, size: int, advice: int = 0, *, event: bool = False
    ) -> OutEvent:
        """Hint at how memory will be used. `advice` holds UR's flags for that."""
        check_range(start, size)
        return queue.enqueue(Advise(start, size, advice), (), event, False)

    @UrFunction("urEnqueueUSMDeviceAllocExp", Role.ORDERED_ALLOCATION)
    def enqueue_usm_device_alloc_exp(
        self,
        queue: Queue,
        size: int,
        *,
        pool: UsmPool | None = None,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> tuple[Pointer, OutEvent]:
        """Return memory that later commands of the queue may use, and the event or None."""
        return _allocate(queue, Allocate(MemoryType.DEVICE, size, pool), wait, event)

    @UrFunction("urEnqueueUSMSharedAllocExp", Role.ORDERED_ALLOCATION)
    def enqueue_usm_shared_alloc_exp(
        self,
        queue: Queue,
        size: int,
        *,
        pool: UsmPool | None = None,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> tuple[Pointer, OutEvent]:
        """As `enqueue_usm_device_alloc_exp`, for shared memory."""
        return _allocate(queue, Allocate(MemoryType.SHARED, size, pool), wait, event)

    @UrFunction("urEnqueueUSMHostAllocExp", Role.ORDERED_ALLOCATION)
    def enqueue_usm_host_alloc_exp(
        self,
        queue: Queue,
        size: int,
        *,
        pool: UsmPool | None = None,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> tuple[Pointer, OutEvent]:
        """As `enqueue_usm_device_alloc_exp`, for host memory."""
        return _allocate(queue, Allocate(MemoryType.HOST, size, pool), wait, event)

    @UrFunction("urEnqueueUSMFreeExp", Role.ORDERED_FREE, logged={"start": "pMem"})
    def enqueue_usm_free_exp(
        self,
        queue: Queue,
        start: Pointer,
        *,
        pool: UsmPool | None = None,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Free USM once the commands that this one follows have run."""
        return queue.enqueue(Free(start, pool), wait, event, False)


def usm_fill(destination: Pointer, pattern: bytes, size: int) -> Fill:
    # The helpers are called only where they have something to do, for speed.
    if size <= 0 or not destination.fits(size):
        check_range(destination, size)
    if type(pattern) is not bytes or not pattern or size % len(pattern):
        pattern = pattern_for(pattern, size)
    return Fill(destination, pattern, size)


def usm_copy(destination: Pointer, source: Pointer, size: int) -> Copy:
    check_range(destination, size)
    check_range(source, size)
    return Copy(destination, source, size)


def _allocate(
    queue: Queue, command: Allocate, wait: Sequence[Event], want_event: bool
) -> tuple[Pointer, OutEvent]:
    event = queue.enqueue(command, wait, want_event, False)
    assert command.result is not None
    return command.result, event


def _check_rows(start: Pointer, pitch: int, width: int, height: int) -> None:
    if not 0 < width <= pitch or height <= 0:
        reason = f"{height} rows of {width} bytes do not suit a pitch of {pitch}"
        raise UrError(UrResult.INVALID_SIZE, reason)
    check_range(start, (height - 1) * pitch + width)
