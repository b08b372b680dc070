"""Before 252b3822f, the event cache's key lacked the counter flag.

A lookup saw only the head of the list. If that was of the other kind, it reported a miss and left
the head in place, to block every later lookup too.
"""

from collections import deque

from adapter.defects.defect import Defect
from adapter.pooling.strategy import EventKey, EventKind, PooledEvent
from adapter.pooling.upstream import KeyedFifo


class OneListForBothKinds(KeyedFifo):
    def list_for(self, key: EventKey) -> deque[PooledEvent]:
        return super().list_for(key._replace(kind=EventKind.REGULAR))


DEFECT = Defect("event-cache-mixed-kinds", {"v1": {"event_cache": OneListForBothKinds}})
