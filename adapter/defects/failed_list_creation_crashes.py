"""A new regular list is marked as in use before anyone checks that it was made."""

from adapter.api.types import NullDereference
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.list_stock import undo_list_creation
from l0sim import Driver, ZeCommandList


def mark_in_use(driver: Driver, ze: ZeCommandList | None) -> None:
    raise NullDereference("in_use")


DEFECT = Defect(
    "failed-list-creation-crashes",
    ["v1"],
    [undo_list_creation.replaced_by(mark_in_use)],
    shipped=seen(FIRST, LATEST),
)
