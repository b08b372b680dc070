"""A barrier's first list is executed while the barrier is still taking its others."""

from collections.abc import Sequence

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.batched import is_reserved
from adapter.v1.batching import RegularList


def never(command_list: RegularList, reserved: Sequence[RegularList]) -> bool:
    return False


DEFECT = Defect(
    "barrier-appends-to-closed-list",
    ["v1"],
    [is_reserved.replaced_by(never)],
    shipped=seen(FIRST, LATEST),
)
