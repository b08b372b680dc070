"""Before 252b3822f, the event cache's key lacked the counter flag.

A lookup saw only the head of the list. If that was of the other kind, it reported a miss and left
the head in place, to block every later lookup too.
"""

from adapter.defects.defect import FIRST, Defect, seen
from adapter.pooling.upstream import SingleList
from adapter.v1.context import event_cache

DEFECT = Defect(
    "event-cache-mixed-kinds",
    ["v1"],
    [event_cache.replaced_by(SingleList)],
    shipped=seen(FIRST, "2025.0.3"),
)
