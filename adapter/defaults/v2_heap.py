"""What Intel's v2 finds in a queue that it has freed, under glibc's allocator."""

from weakref import WeakKeyDictionary, ref

from attrs import define

from adapter.defaults import Default
from adapter.defects.defect import LATEST, Span
from adapter.v2.queue import Queue
from adapter.v2.queue_memory import QueueMemory, queue_memory


@define
class _Chunk:
    occupant: ref[Queue] | None = None


class ReusedChunks(QueueMemory):
    """All kinds of queue have one size, so the next takes the chunk that was freed last.

    Until then, glibc's own links lie over the queue's pointer to its virtual functions.
    """

    def __init__(self) -> None:
        self._chunks: WeakKeyDictionary[Queue, _Chunk] = WeakKeyDictionary()
        self._free: list[_Chunk] = []

    def allocate(self, queue: Queue) -> None:
        chunk = self._chunks[queue] = self._free.pop() if self._free else _Chunk()
        chunk.occupant = ref(queue)

    def free(self, queue: Queue) -> None:
        self._free.append(chunk := self._chunks[queue])
        chunk.occupant = None

    def at_address_of(self, queue: Queue) -> Queue | None:
        occupant = self._chunks[queue].occupant
        return occupant() if occupant else None


DEFAULTS = (Default("v2", Span("2026.0.0", LATEST), queue_memory.replaced_by(ReusedChunks)),)
