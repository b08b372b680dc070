"""Before 40b4592b2, the loop over a barrier's lists used index 0 for each."""

from collections.abc import Sequence

from adapter.defects.defect import Defect, seen
from adapter.v2.out_of_order import lists_behind_barrier
from l0sim import ZeCommandList


def the_first_each_time(lists: Sequence[ZeCommandList]) -> Sequence[ZeCommandList]:
    return [lists[0] for _ in lists]


DEFECT = Defect(
    "ooo-barrier-holds-one-list",
    ["v2"],
    [lists_behind_barrier.replaced_by(the_first_each_time)],
    shipped=seen("2025.3.0", "2025.3.3"),
)
