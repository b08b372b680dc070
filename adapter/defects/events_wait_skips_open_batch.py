"""Before b6d49980b, an events-wait with no wait list did not submit the open batches."""

from adapter.defects.defect import Defect
from adapter.v1.queue import Queue


def leave_open(queue: Queue) -> None:
    pass


DEFECT = Defect("events-wait-skips-open-batch", {"v1": {"submit_before_wait": leave_open}})
