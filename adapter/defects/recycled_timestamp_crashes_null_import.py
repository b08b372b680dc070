"""Before 6824a6c15, an event that had been a timestamp recording stayed one in the cache.

The release of a recording looks it up in its queue, and an event for a null handle has no queue.
"""

from weakref import WeakSet

from adapter.api.types import NullDereference
from adapter.defects._caching import keep
from adapter.defects.defect import FIRST, Defect, seen
from adapter.pooling.keys import PooledEvent
from adapter.pooling.upstream import KeyedFifo
from adapter.v1.event import Event
from adapter.v1.timestamps import mark_recording
from l0sim import Pointer

_recordings: WeakSet[PooledEvent] = WeakSet()


def for_good(event: Event, ticks: Pointer) -> None:
    mark_recording.correct(event, ticks)
    context, cache = event.context, event.context.events
    if not isinstance(cache, KeyedFifo) or event.pooled is None:
        return
    _recordings.add(event.pooled)

    def release(pooled: PooledEvent, owner: object, internal: bool) -> None:
        if internal or pooled not in _recordings:
            type(cache).release(cache, pooled, owner, internal)
        elif owner is context:
            raise NullDereference("EndTimeRecordings")
        else:
            keep(cache, pooled)

    vars(cache)["release"] = release


DEFECT = Defect(
    "recycled-timestamp-crashes-null-import",
    ["v1"],
    [mark_recording.replaced_by(for_good)],
    shipped=seen(FIRST, "2025.3.3"),
)
