"""From 3e938199a to ebb3c3134, an emptied pool went into a cache that was never searched."""

from adapter.defects.defect import Defect, seen
from adapter.v1.slots import Slots, retire_pool
from l0sim import ZeEventPool


def keep_until_the_context_ends(slots: Slots, pool: ZeEventPool) -> None:
    pass


DEFECT = Defect(
    "event-pool-per-event-piles-up",
    ["v1"],
    [retire_pool.replaced_by(keep_until_the_context_ends)],
    shipped=seen("2025.3.0", "2026.0.0"),
)
