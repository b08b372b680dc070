"""Only the wait list of a batched queue submits the open batch of an event's own queue."""

from adapter.defects.defect import Defect
from adapter.v2.batched import BatchedQueue
from adapter.v2.event import Event
from adapter.v2.queue import Queue


def only_for_a_batched_queue(consumer: Queue, event: Event) -> None:
    if isinstance(consumer, BatchedQueue):
        event.ensure_submitted()


DEFECT = Defect(
    "batch-not-submitted-for-immediate-queue", {"v2": {"submit_producer": only_for_a_batched_queue}}
)
