"""Before 40b4592b2, the loop over a barrier's lists used index 0 for each."""

from collections.abc import Sequence

from adapter.defects.defect import Defect
from l0sim import ZeCommandList


def the_first_each_time(lists: Sequence[ZeCommandList]) -> Sequence[ZeCommandList]:
    return [lists[0] for _ in lists]


DEFECT = Defect("ooo-barrier-holds-one-list", {"v2": {"lists_behind_barrier": the_first_each_time}})
