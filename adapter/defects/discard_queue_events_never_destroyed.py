"""An internal event's destructor spares the driver event if its queue discards events.

That suits an in-order queue, which recycles them. On an out-of-order queue nothing else has them.
"""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.pooling.keys import PooledEvent
from adapter.v1.core import QueueCore
from adapter.v1.event import release_internal


def unless_the_queue_discards(queue: QueueCore, pooled: PooledEvent) -> None:
    if not queue.mode.discards:
        release_internal.correct(queue, pooled)


DEFECT = Defect(
    "discard-queue-events-never-destroyed",
    ["v1"],
    [release_internal.replaced_by(unless_the_queue_discards)],
    shipped=seen("2025.1.0", LATEST),
)
