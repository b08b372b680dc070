"""An event asks its queue, which it does not hold, whether its batch is still open."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.event import Batch, Event, submit_batch


def ask_the_queue(event: Event, batch: Batch) -> None:
    if event.queue is not None:
        event.queue.submit_batch(batch)


DEFECT = Defect(
    "wait-uses-freed-batched-queue",
    ["v2"],
    [submit_batch.replaced_by(ask_the_queue)],
    shipped=seen("2026.0.0", LATEST),
)
