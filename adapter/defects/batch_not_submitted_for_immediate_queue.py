"""Only the wait list of a batched queue submits the open batch of an event's own queue."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.event import Event
from adapter.v2.queue import Queue, submit_producer


def only_for_a_batched_queue(consumer: Queue, event: Event) -> None:
    # Upstream tells its own events by their queue's address, which a freed queue may have had.
    if consumer.dispatch.batches and not (
        event.queue and consumer.memory.at_address_of(event.queue) is consumer
    ):
        event.ensure_submitted()


DEFECT = Defect(
    "batch-not-submitted-for-immediate-queue",
    ["v2"],
    [submit_producer.replaced_by(only_for_a_batched_queue)],
    shipped=seen("2026.0.0", LATEST),
)
