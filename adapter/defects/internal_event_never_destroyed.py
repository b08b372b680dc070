"""Before 56a3c841f, an internal event's object was deleted and its driver event forgotten."""

from adapter.defects.defect import Defect
from adapter.pooling.strategy import PooledEvent
from adapter.v1.queue import Queue


def forget(queue: Queue, pooled: PooledEvent) -> None:
    pass


DEFECT = Defect("internal-event-never-destroyed", {"v1": {"release_internal": forget}})
