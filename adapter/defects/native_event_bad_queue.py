"""v2 finds a queue's handle a fixed distance before the queue, even when the queue is null."""

from typing import cast

from adapter.api.handles import Queue
from adapter.common.imported import queue_handle
from adapter.defects.defect import LATEST, Defect, seen

_QUEUE_OFFSET = 8


def handle_before(queue: Queue | None) -> Queue:
    return queue or cast(Queue, hex((0 - _QUEUE_OFFSET) % 2**64))


DEFECT = Defect(
    "native-event-bad-queue",
    ["v2"],
    [queue_handle.replaced_by(handle_before)],
    shipped=seen("2025.3.0", LATEST),
)
