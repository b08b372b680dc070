"""With event caching on, v1 deals out a pool's slots in order and never takes one back."""

from adapter.defects.defect import Defect
from adapter.pooling.strategy import EventKey
from adapter.v1.slots import Slot, Slots


def leave_empty(slots: Slots, key: EventKey, slot: Slot) -> None:
    pass


DEFECT = Defect("internal-event-slots-never-returned", {"v1": {"return_slot": leave_empty}})
