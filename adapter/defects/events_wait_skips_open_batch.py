"""Before b6d49980b, an events-wait with no wait list did not submit the open batches."""

from adapter.defects.defect import FIRST, Defect, seen
from adapter.v1.barriers import submit_before_wait
from adapter.v1.core import QueueCore


def leave_open(queue: QueueCore) -> None:
    pass


DEFECT = Defect(
    "events-wait-skips-open-batch",
    ["v1"],
    [submit_before_wait.replaced_by(leave_open)],
    shipped=seen(FIRST, "2025.2.2"),
)
