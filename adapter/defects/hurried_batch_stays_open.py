"""A batch that is executed at once, as its queue looks idle, stays the queue's open one."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.batched import end_batch_early
from adapter.v1.batching import Batch


def leave_it(batch: Batch) -> None:
    pass


DEFECT = Defect(
    "hurried-batch-stays-open",
    ["v1"],
    [end_batch_early.replaced_by(leave_it)],
    shipped=seen(FIRST, LATEST),
)
