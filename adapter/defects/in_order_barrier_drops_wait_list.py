"""From 3f128d09d to 96f66e0f2, a barrier on an in-order list waited for nothing."""

from collections.abc import Sequence

from adapter.defects.defect import Defect
from adapter.v1.barriers import barrier_must_wait
from adapter.v1.event import Waited
from adapter.v1.lists import CommandList


def unless_in_order(command_list: CommandList, waits: Sequence[Waited]) -> bool:
    return bool(waits) and not command_list.kind.in_order


DEFECT = Defect(
    "in-order-barrier-drops-wait-list", ["v1"], [barrier_must_wait.replaced_by(unless_in_order)]
)
