"""Before 56a3c841f, an internal event's object was deleted and its driver event forgotten."""

from adapter.defects.defect import FIRST, Defect, seen
from adapter.pooling.keys import PooledEvent
from adapter.v1.core import QueueCore
from adapter.v1.event import release_internal


def forget(queue: QueueCore, pooled: PooledEvent) -> None:
    pass


DEFECT = Defect(
    "internal-event-never-destroyed",
    ["v1"],
    [release_internal.replaced_by(forget)],
    shipped=seen(FIRST, "2025.0.5"),
)
