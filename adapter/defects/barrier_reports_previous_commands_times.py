"""Before 103f5fb4b, a barrier returned the last command's event on a profiling queue too."""

from adapter.defects.defect import Defect
from adapter.v1.queue import Queue


def whenever_in_order(queue: Queue) -> bool:
    return queue.in_order


DEFECT = Defect(
    "barrier-reports-previous-commands-times", {"v1": {"may_share_event": whenever_in_order}}
)
