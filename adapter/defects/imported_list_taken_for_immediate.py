"""Before a5ddec702, v2 did not ask the driver whether an imported list is an immediate one."""

from adapter.defects.defect import Defect, seen
from adapter.v2.lists import is_immediate
from l0sim import Driver, ZeCommandList


def assume_so(driver: Driver, native: ZeCommandList) -> bool:
    return True


DEFECT = Defect(
    "imported-list-taken-for-immediate",
    ["v2"],
    [is_immediate.replaced_by(assume_so)],
    shipped=seen("2025.2.0", "2025.2.2"),
)
