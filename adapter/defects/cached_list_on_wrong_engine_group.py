"""The lookup of a cached regular list tells compute from copy, and not one group from another."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.list_stock import is_of_group
from adapter.v1.lists import ListKind


def any_group(kind: ListKind, ordinal: int) -> bool:
    return True


DEFECT = Defect(
    "cached-list-on-wrong-engine-group",
    ["v1"],
    [is_of_group.replaced_by(any_group)],
    shipped=seen(FIRST, LATEST),
)
