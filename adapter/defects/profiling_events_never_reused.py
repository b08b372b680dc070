"""Since 8840488c1, a lookup for a profiling event always misses, yet released ones are cached."""

from adapter.defects._caching import keep
from adapter.defects.defect import LATEST, Defect, seen
from adapter.pooling.keys import EventKey, PooledEvent
from adapter.pooling.upstream import KeyedFifo
from adapter.v1.context import event_cache


class InsertsButNeverFinds(KeyedFifo):
    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        return self.source.create(key) if key.profiling else super().acquire(key, queue)

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        if internal:
            self.source.destroy(event)
        else:
            keep(self, event)


DEFECT = Defect(
    "profiling-events-never-reused",
    ["v1"],
    [event_cache.replaced_by(InsertsButNeverFinds)],
    shipped=seen("2026.2.0", LATEST),
)
