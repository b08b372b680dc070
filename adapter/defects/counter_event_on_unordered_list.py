"""Before dbf1b7073, a queue's own flags chose counter-based events, whatever its list was."""

from adapter.defects.defect import Defect
from adapter.v1.immediate import ImmediateQueue
from l0sim import ZeCommandList


def trust_the_queue(queue: ImmediateQueue, ze: ZeCommandList) -> bool:
    return queue.in_order


DEFECT = Defect(
    "counter-event-on-unordered-list", {"v1": {"imported_list_is_in_order": trust_the_queue}}
)
