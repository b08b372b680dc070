"""Before 8840488c1, a profiling event was reused like any other, with the stamps that it had."""

from adapter.defects.defect import FIRST, Defect, seen
from adapter.pooling.keys import EventKey
from adapter.v1.slots import Slots, can_reuse_profiled


def every_kind(slots: Slots, key: EventKey) -> bool:
    return True


DEFECT = Defect(
    "recycled-event-stale-profiling",
    ["v1"],
    [can_reuse_profiled.replaced_by(every_kind)],
    shipped=seen(FIRST, "2026.1.2"),
)
