"""v2 says that a queue with an open batch is not empty, and leaves the batch open."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.batched import submit_for_emptiness
from adapter.v2.queue import Queue


def leave_the_batch(queue: Queue) -> None:
    pass


DEFECT = Defect(
    "open-batch-never-empties",
    ["v2"],
    [submit_for_emptiness.replaced_by(leave_the_batch)],
    shipped=seen("2026.0.0", LATEST),
)
