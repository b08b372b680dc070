"""With caching off a pool is given up when its last event ends, and only an owned one counts."""

from collections import Counter, defaultdict

from attrs import evolve

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.pooling.keys import DriverPool, EventKey, PooledEvent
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


class ForgetsFullPools(NoCache):
    """Before 3e938199a events shared a pool, which left its list from when it was full."""

    source: Slots

    def __init__(self, source: Slots) -> None:
        super().__init__(source)
        self._lock = source.lock("event pool lock")
        self._listed: defaultdict[EventKey, list[DriverPool]] = defaultdict(list)
        self._unreleased: Counter[DriverPool] = Counter()

    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        with self._lock:
            pools = self._listed[key]
            if pools and pools[0].used == pools[0].size:
                del pools[0]
            if not pools:
                pools.append(self.source.create_pool(key, self.source.pool_size))
            event = evolve(self.source.create(pools[0].key, pools[0]), key=key)
            self._unreleased[pools[0]] += 1
            return event

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        pool = event.home
        assert pool is not None
        self.source.driver.event_destroy(event.ze)
        with self._lock:
            self._unreleased[pool] -= not internal
            if not self._unreleased[pool]:
                pool.used = 0
                if pool not in self._listed[event.key][:1]:
                    self._listed[event.key].append(pool)

    def close(self) -> None:
        for key, pools in self._listed.items():
            for pool in reversed(pools):
                # An event that was released under another key has put its pool on two lists.
                if pool.ze in self.source.pools:
                    self.source.destroy_pool(pool)
                self.source.pools[pool.ze] = key


def counting_owned_events_only(slots: Slots) -> NoCache:
    return LosesPools(slots) if slots.pool_per_event else ForgetsFullPools(slots)


DEFECT = Defect(
    "uncached-internal-pools-leak",
    ["v1"],
    [no_cache.replaced_by(counting_owned_events_only)],
    shipped=seen(FIRST, LATEST),
)
