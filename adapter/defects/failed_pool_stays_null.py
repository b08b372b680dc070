"""The place for a new pool is filed before the pool is made, and stays null if that fails."""

from typing import cast

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.slots import Slots, close_refused_pool
from l0sim import ZeEventPool


def destroy_null(slots: Slots) -> None:
    slots.driver.event_pool_destroy(cast(ZeEventPool, None))


DEFECT = Defect(
    "failed-pool-stays-null",
    ["v1"],
    [close_refused_pool.replaced_by(destroy_null)],
    shipped=seen(FIRST, LATEST),
)
