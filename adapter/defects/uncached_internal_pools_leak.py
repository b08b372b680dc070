"""With caching off each event has a pool of its own, and only an owned event gives its pool up."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.pooling.keys import EventKey, PooledEvent
from adapter.pooling.upstream import NoCache
from adapter.v1.context import no_cache
from adapter.v1.slots import Slots


class LosesPools(NoCache):
    source: Slots

    def __init__(self, source: Slots) -> None:
        super().__init__(source)
        self._parked: set[EventKey] = set()

    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        event = super().acquire(key, queue)
        assert event.pool is not None
        del self.source.pools[event.pool]
        return event

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        assert event.pool is not None
        self.source.driver.event_destroy(event.ze)
        if internal:
            return
        self.source.pools[event.pool] = event.key
        # The first of each kind is kept until the context ends, though never used again.
        if event.key in self._parked:
            self.source.give_up_pool(event.pool)
        self._parked.add(event.key)


DEFECT = Defect(
    "uncached-internal-pools-leak",
    ["v1"],
    [no_cache.replaced_by(LosesPools)],
    shipped=seen("2025.3.0", LATEST),
)
