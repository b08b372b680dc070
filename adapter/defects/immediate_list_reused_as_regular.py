"""Before 665d4a689, the list cache did not record which of its lists were immediate."""

from adapter.defects.defect import Defect
from adapter.v1.list_stock import is_regular
from adapter.v1.lists import ListKind


def any_cached_list(kind: ListKind) -> bool:
    return True


DEFECT = Defect(
    "immediate-list-reused-as-regular", ["v1"], [is_regular.replaced_by(any_cached_list)]
)
