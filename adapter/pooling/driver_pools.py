"""Strategies that size and free the driver's pools. Events that need none are made singly."""

from collections import Counter, defaultdict

from adapter.pooling.arguments import count
from adapter.pooling.caches import KeyedLifo
from adapter.pooling.keys import DriverPool, EventKey, PooledEvent
from adapter.pooling.source import MAX_POOL_SIZE, EventSource
from adapter.pooling.strategy import PoolStrategy
from l0sim import ZeError


class FreedPools(PoolStrategy):
    """The design in intel/llvm #21340: no driver event is kept, and an emptied pool is destroyed.

    Slots are dealt in order. The pool that deals them is spared, and starts again once it is empty.
    The commit that was merged only destroys the pools.
    """

    def __init__(self, source: EventSource, size: int = 256) -> None:
        super().__init__(source)
        self._size = count("size", size, MAX_POOL_SIZE)
        self._lock = source.lock("event pool cache lock")
        self._current: dict[EventKey, DriverPool] = {}
        self._dealt = Counter[EventKey]()
        self._unreleased = Counter[DriverPool]()

    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        if not self.source.needs_pool(key):
            return self.source.create(key)
        with self._lock:
            if key not in self._current or self._dealt[key] == self._size:
                self._current[key] = self.source.create_pool(key, self._size)
                self._dealt[key] = 0
            pool = self._current[key]
            self._dealt[key] += 1
            self._unreleased[pool] += 1
        try:
            return self.source.create(key, pool)
        except ZeError:
            self._vacate(pool)
            raise

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        self.source.destroy(event)
        if event.home is not None:
            self._vacate(event.home)

    def close(self) -> None:
        for pool in dict.fromkeys([*self._current.values(), *self._unreleased]):
            self.source.destroy_pool(pool)

    def _vacate(self, pool: DriverPool) -> None:
        with self._lock:
            self._unreleased[pool] -= 1
            if self._unreleased[pool]:
                return
            del self._unreleased[pool]
            if pool is self._current[pool.key]:
                self._dealt[pool.key] = 0
            else:
                self.source.destroy_pool(pool)


class Doubling(KeyedLifo):
    """As keyed-lifo, in pools that start with `size` slots and double, as in chipStar's #771."""

    def __init__(self, source: EventSource, size: int = 8) -> None:
        super().__init__(source)
        self._size = count("size", size, MAX_POOL_SIZE)
        self._pools_lock = source.lock("event pools lock")
        self._pools: defaultdict[EventKey, list[DriverPool]] = defaultdict(list)

    def make(self, key: EventKey) -> PooledEvent:
        if not self.source.needs_pool(key):
            return self.source.create(key)
        with self._pools_lock:
            pools = self._pools[key]
            pool = next((each for each in pools if each.used < each.size), None)
            if pool is None:
                size = min(self._size << len(pools), MAX_POOL_SIZE)
                pools.append(pool := self.source.create_pool(key, size))
            return self.source.create(key, pool)

    def discard(self, event: PooledEvent) -> None:
        with self._pools_lock:
            self.source.destroy(event)

    def close(self) -> None:
        super().close()
        for pools in self._pools.values():
            for pool in pools:
                self.source.destroy_pool(pool)
