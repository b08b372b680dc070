"""Where queues lie in the host's heap, which matters only to a defect that uses a freed one."""

from typing import TYPE_CHECKING

from adapter.steps import step

if TYPE_CHECKING:
    from adapter.v2.queue import Queue


class QueueMemory:
    """A freed queue keeps its values, as all that the heap checker poisons does."""

    def allocate(self, queue: "Queue") -> None:
        pass

    def free(self, queue: "Queue") -> None:
        pass

    def at_address_of(self, queue: "Queue") -> "Queue | None":
        """Return what a pointer to `queue` finds now. None is the allocator's own data."""
        return queue


@step
def queue_memory() -> QueueMemory:
    """Make the part of a context that knows what a pointer to a freed queue finds."""
    return QueueMemory()
