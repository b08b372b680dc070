"""v2 makes an in-order queue around any immediate list, and adds no ordering of its own."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.lists import is_in_order
from l0sim import Driver, ZeCommandList


def assume_so(driver: Driver, native: ZeCommandList) -> bool:
    return True


DEFECT = Defect(
    "imported-list-taken-for-in-order",
    ["v2"],
    [is_in_order.replaced_by(assume_so)],
    shipped=seen("2025.2.0", LATEST),
)
