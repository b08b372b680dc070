"""A barrier's lists are executed in the order of their engines, even if each execution blocks."""

from collections.abc import Sequence

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.batched import blocking_order
from adapter.v1.lists import CommandList


def as_they_come(lists: Sequence[CommandList]) -> Sequence[CommandList]:
    return lists


DEFECT = Defect(
    "serialized-barrier-hangs",
    ["v1"],
    [blocking_order.replaced_by(as_they_come)],
    shipped=seen(FIRST, LATEST),
)
