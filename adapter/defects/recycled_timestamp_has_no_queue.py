"""Before 6824a6c15, an event that had been a timestamp recording stayed one in the cache.

The release of a recording looks it up in its queue, and its next owner may have none.
"""

from weakref import WeakSet

from adapter.api.handles import Queue
from adapter.api.types import NullDereference
from adapter.defects._caching import keep
from adapter.defects.defect import FIRST, Defect, seen
from adapter.pooling.keys import PooledEvent
from adapter.pooling.upstream import KeyedFifo
from adapter.v1.event import Event
from adapter.v1.timestamps import mark_as_recording
from l0sim import ZeEvent

_recordings: WeakSet[ZeEvent] = WeakSet()


def for_good(event: Event) -> None:
    cache = event.context.events
    if not isinstance(cache, KeyedFifo):
        return
    _recordings.add(event.ze)

    def release(pooled: PooledEvent, owner: object, internal: bool) -> None:
        if internal or pooled.ze not in _recordings:
            type(cache).release(cache, pooled, owner, internal)
        elif isinstance(owner, Queue):
            keep(cache, pooled)
        else:
            raise NullDereference("EndTimeRecordings")

    vars(cache)["release"] = release


DEFECT = Defect(
    "recycled-timestamp-has-no-queue",
    ["v1"],
    [mark_as_recording.replaced_by(for_good)],
    shipped=seen(FIRST, "2025.3.3"),
)
