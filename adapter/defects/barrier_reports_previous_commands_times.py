"""Before 103f5fb4b, a barrier returned the last command's event on a profiling queue too."""

from adapter.defects.defect import Defect
from adapter.v1.barriers import may_share_event
from adapter.v1.core import QueueCore


def whenever_in_order(queue: QueueCore) -> bool:
    return queue.mode.in_order


DEFECT = Defect(
    "barrier-reports-previous-commands-times",
    ["v1"],
    [may_share_event.replaced_by(whenever_in_order)],
)
