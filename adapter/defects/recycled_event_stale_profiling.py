"""Before 8840488c1, a profiling event was reused after a reset, like any other."""

from adapter.defects.defect import Defect
from adapter.pooling.strategy import EventKey
from adapter.v1.slots import Slots


def every_kind(slots: Slots, key: EventKey) -> bool:
    return True


DEFECT = Defect("recycled-event-stale-profiling", {"v1": {"can_reuse": every_kind}})
