"""An event asks its queue, which it does not hold, whether its batch is still open."""

from typing import cast

from adapter.defects.defect import Defect
from adapter.v2.batched import Batch, BatchedQueue
from adapter.v2.event import Event


def ask_the_queue(event: Event, batch: Batch) -> None:
    cast(BatchedQueue, event.queue).submit_batch(batch)


DEFECT = Defect("wait-uses-freed-batched-queue", {"v2": {"submit_batch": ask_the_queue}})
