"""Before 6f7cfcb7d, the low-power extension took the counter-based one's place in pNext."""

from adapter.defects.defect import Defect
from adapter.pooling.keys import EventKey, EventKind
from adapter.v1.slots import describe_pool


def last_extension_only(key: EventKey) -> EventKey:
    return key._replace(kind=EventKind.REGULAR) if key.interrupt else key


DEFECT = Defect(
    "low-power-drops-counter-pool-desc", ["v1"], [describe_pool.replaced_by(last_extension_only)]
)
