"""What becomes of Intel's v1 when it cleans up an event that it has deleted, under glibc."""

from adapter.api.types import NullDereference
from adapter.defaults import Default
from adapter.defects.defect import Span
from adapter.v1.event import Event, meet_deleted


class _CorruptHeap(NullDereference):
    def __str__(self) -> str:
        return "the adapter wrote to an event that it had deleted, which corrupted the heap"


def _hang(event: Event) -> None:
    """The allocator's own links lie over the event's lock, which then looks taken."""
    with (lock := event.context.backend.lock("a deleted event's lock")):
        lock.acquire()


def _crash(event: Event) -> None:
    raise _CorruptHeap("heap")


DEFAULTS = (
    Default("v1", Span("2025.1.0", "2025.1.1"), meet_deleted.replaced_by(_hang)),
    Default("v1", Span("2025.2.0", "2025.2.2"), meet_deleted.replaced_by(_crash)),
)
