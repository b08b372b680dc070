"""The place for a new pool is filed before the pool is made, and stays null if that fails."""

from typing import cast

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.pooling.keys import EventKey
from adapter.v1.slots import Slots, note_refused_pool
from l0sim import ZeEventPool


def file_null(slots: Slots, key: EventKey) -> None:
    slots.pools[cast(ZeEventPool, None)] = key


DEFECT = Defect(
    "failed-pool-stays-null",
    ["v1"],
    [note_refused_pool.replaced_by(file_null)],
    shipped=seen(FIRST, LATEST),
)
