"""Commands on USM and pageable memory."""

from collections.abc import Sequence

from adapter.api.base import entry
from adapter.api.commands import Copy, Fill
from adapter.api.handles import Event, Queue
from adapter.api.queues import OutEvent, QueueCalls
from adapter.api.types import UrError, UrResult
from l0sim import Pointer


class UsmCalls(QueueCalls):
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
        self._check_pointers(destination)
        self._check_enqueue(queue, wait)
        self._check_range(size, destination)
        fill = Fill(destination, self._pattern(pattern, size), size)
        return self._enqueue(queue, fill, wait, event)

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
        self._check_pointers(destination, source)
        self._check_enqueue(queue, wait)
        self._check_range(size, destination, source)
        return self._enqueue(queue, Copy(destination, source, size), wait, event, blocking)

    def _pattern(self, pattern: bytes, size: int) -> bytes:
        if pattern is None:
            raise UrError(UrResult.INVALID_NULL_POINTER, "the pattern is null")
        pattern = memoryview(pattern).tobytes()
        if not pattern or size % len(pattern):
            reason = f"a pattern of {len(pattern)} bytes does not divide {size}"
            raise UrError(UrResult.INVALID_SIZE, reason)
        return pattern
