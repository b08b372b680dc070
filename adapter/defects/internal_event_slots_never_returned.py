"""With event caching on, v1 deals out a pool's slots in order and never takes one back."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.pooling.keys import EventKey
from adapter.v1.slots import Slot, Slots, return_slot


def leave_empty(slots: Slots, key: EventKey, slot: Slot) -> None:
    pass


DEFECT = Defect(
    "internal-event-slots-never-returned",
    ["v1"],
    [return_slot.replaced_by(leave_empty)],
    shipped=seen(FIRST, LATEST),
)
