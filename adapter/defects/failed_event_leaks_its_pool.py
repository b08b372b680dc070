"""With caching off only an event knows its pool, so a pool whose event fails is lost."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v1.slots import Slots, end_unused_pool
from l0sim import ZeEventPool


def forget(slots: Slots, pool: ZeEventPool) -> None:
    del slots.pools[pool]


DEFECT = Defect(
    "failed-event-leaks-its-pool",
    ["v1"],
    [end_unused_pool.replaced_by(forget)],
    shipped=seen("2025.3.0", LATEST),
)
