"""Before 6f7cfcb7d, the low-power extension took the counter-based one's place in pNext."""

from adapter.defects.defect import Defect
from adapter.pooling.strategy import EventKey, EventKind


def last_extension_only(key: EventKey) -> EventKey:
    return key._replace(kind=EventKind.REGULAR) if key.interrupt else key


DEFECT = Defect("low-power-drops-counter-pool-desc", {"v1": {"describe_pool": last_extension_only}})
