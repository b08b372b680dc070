"""v2 finds a queue's handle a fixed distance before the queue, even when the queue is null."""

from adapter.api.handles import Queue
from adapter.defects.defect import Defect

_QUEUE_OFFSET = 8


def handle_before(queue: Queue | None) -> object:
    return queue or hex((0 - _QUEUE_OFFSET) % 2**64)


DEFECT = Defect("native-event-bad-queue", {"v2": {"queue_handle": handle_before}})
