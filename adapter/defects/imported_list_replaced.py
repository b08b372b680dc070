"""The record of an imported list has no flags, so a queue that counts takes it for unordered."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.pooling.keys import EventKind
from adapter.v1.imported import keeps_imported_list
from adapter.v1.mode import QueueMode


def unless_counting(mode: QueueMode) -> bool:
    return mode.event_kind is EventKind.REGULAR


DEFECT = Defect(
    "imported-list-replaced",
    ["v1"],
    [keeps_imported_list.replaced_by(unless_counting)],
    shipped=seen("2025.1.0", LATEST),
)
