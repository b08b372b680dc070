"""A query for an empty queue says no while a batch is open, and leaves it open."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.queue import submit_before_poll


def submit_nothing(queue: QueueCore) -> None:
    pass


DEFECT = Defect(
    "empty-query-leaves-batch-open",
    ["v1"],
    [submit_before_poll.replaced_by(submit_nothing)],
    shipped=seen(FIRST, LATEST),
)
