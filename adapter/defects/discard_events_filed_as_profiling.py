"""A discard queue's recycled event has no queue, and so ends in the cache of profiling events."""

from attrs import evolve

from adapter.defects._caching import keep
from adapter.defects.defect import FIRST, Defect, seen
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.pooling.upstream import KeyedFifo, NoCache
from adapter.v1.core import QueueCore
from adapter.v1.supply import release_recycled

_OF_NO_QUEUE = EventKey(EventKind.REGULAR, False, True, False, None)


def as_of_no_queue(queue: QueueCore, pooled: PooledEvent) -> None:
    events, misfiled = queue.context.events, evolve(pooled, key=_OF_NO_QUEUE)
    if isinstance(events, KeyedFifo):
        keep(events, misfiled)
    elif isinstance(events, NoCache):
        events.release(misfiled, queue.handle, False)
    else:
        # A strategy of the user's could not expect an event to change its key.
        release_recycled.correct(queue, pooled)


DEFECT = Defect(
    "discard-events-filed-as-profiling",
    ["v1"],
    [release_recycled.replaced_by(as_of_no_queue)],
    shipped=seen(FIRST, "2026.1.2"),
)
