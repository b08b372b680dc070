"""An internal event's destructor spares the driver event if its queue discards events.

That suits an in-order queue, which recycles them. On an out-of-order queue nothing else has them.
"""

from adapter.defects.defect import Defect
from adapter.pooling.strategy import PooledEvent
from adapter.v1.event import release_internal
from adapter.v1.queue import Queue


def unless_the_queue_discards(queue: Queue, pooled: PooledEvent) -> None:
    if not queue.discards:
        release_internal(queue, pooled)


DEFECT = Defect(
    "discard-queue-events-never-destroyed", {"v1": {"release_internal": unless_the_queue_discards}}
)
