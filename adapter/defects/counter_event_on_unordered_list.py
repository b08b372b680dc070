"""Before dbf1b7073, a queue's own flags chose counter-based events, whatever its list was."""

from adapter.defects.defect import FIRST, Defect, seen
from adapter.v1.imported import imported_list_is_in_order
from l0sim import Driver, ZeCommandList


def trust_the_queue(driver: Driver, ze: ZeCommandList, queue_is_in_order: bool) -> bool:
    return queue_is_in_order


DEFECT = Defect(
    "counter-event-on-unordered-list",
    ["v1"],
    [imported_list_is_in_order.replaced_by(trust_the_queue)],
    shipped=seen(FIRST, "2025.0.5"),
)
