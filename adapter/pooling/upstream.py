"""The strategies that Intel's adapters use."""

from collections import defaultdict, deque
from collections.abc import Sequence

from attrs import define, field

from adapter.pooling.arguments import count
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy
from l0sim import Lock

_DEQUE_BLOCK = 2


def _cache_index(key: EventKey) -> tuple[object, ...]:
    """Upstream's caches lie in an array, and are emptied in its order."""
    device = (0,) if key.device is None else (1, key.device.card, key.device.name)
    return device, key.interrupt, key.kind is not EventKind.REGULAR, key.profiling, key.host_visible


class NoCache(PoolStrategy):
    """A new driver event for every command."""

    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        return self.source.create(key)

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        self.source.destroy(event)

    def close(self) -> None:
        pass


class KeyedFifo(PoolStrategy):
    """v1's cache: one unbounded first-in, first-out list for each key."""

    def __init__(self, source: EventSource) -> None:
        super().__init__(source)
        self._lock = source.lock("event cache lock")
        self._lists: dict[EventKey, deque[PooledEvent]] = defaultdict(deque)

    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        with self._lock:
            events = self._lists[key]
            if events and events[0].key == key:
                self.source.reset(events[0])
                return events.popleft()
        return self.source.create(key)

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        if internal or not self.source.can_reuse(event.key):
            self.source.destroy(event)
        else:
            with self._lock:
                self._lists[event.key].append(event)

    def close(self) -> None:
        for key in sorted(self._lists, key=_cache_index):
            events = self._lists[key]
            while events:
                self.source.destroy(events.popleft())


class _KindsTogether(dict[EventKey, deque[PooledEvent]]):
    def __missing__(self, key: EventKey) -> deque[PooledEvent]:
        return self.setdefault(key._replace(kind=EventKind.REGULAR), deque())


class SingleList(KeyedFifo):
    """v1's cache before 252b3822f: regular and counter-based events share a list."""

    def __init__(self, source: EventSource) -> None:
        super().__init__(source)
        self._lists = _KindsTogether()


@define(eq=False)
class _Pool:
    key: EventKey
    lock: Lock
    free: list[PooledEvent] = field(factory=list)


class QueuePools(PoolStrategy):
    """v2's way: each queue borrows a whole pool for its life. Pools grow in bursts, and stay.

    Both the free events of a pool and the idle pools of a key are last in, first out.
    """

    def __init__(self, source: EventSource, burst: int = 64) -> None:
        super().__init__(source)
        self._burst = count("burst", burst)
        self._lock = source.lock("event pool cache lock")
        self._idle: defaultdict[EventKey, list[_Pool]] = defaultdict(list)
        self._lent: defaultdict[object, dict[EventKey, _Pool]] = defaultdict(dict)
        self._homes: dict[PooledEvent, _Pool] = {}
        self._queues: set[object] = set()
        """The borrowers that will retire. Any other keeps its pools until the end."""

    def open_queue(self, queue: object, keys: Sequence[EventKey]) -> None:
        self._queues.add(queue)
        for key in keys:
            self._borrow(key, queue)

    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        pool = self._lent[queue].get(key) or self._borrow(key, queue)
        with pool.lock:
            for _ in range(0 if pool.free else self._burst):
                pool.free.append(event := self.source.create(key))
                self._homes[event] = pool
            return pool.free.pop()

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        # Its pool may be with another queue by now.
        pool = self._homes[event]
        with pool.lock:
            self.source.reset(event)
            pool.free.append(event)

    def retire_queue(self, queue: object) -> None:
        with self._lock:
            self._queues.discard(queue)
            for pool in self._lent.pop(queue, {}).values():
                self._idle[pool.key].append(pool)

    def close(self) -> None:
        def order(key: EventKey) -> tuple[object, ...]:
            return key.kind is EventKind.COUNTER_FOR_ANY_LIST, *_cache_index(key)

        idle = (pool for key in sorted(self._idle, key=order) for pool in self._idle[key])
        borrowers = (borrower for borrower in self._lent if borrower not in self._queues)
        kept = [pool for borrower in borrowers for pool in self._lent[borrower].values()]
        kept.sort(key=lambda pool: order(pool.key))
        by_pool: dict[_Pool, list[PooledEvent]] = {pool: [] for pool in (*kept, *idle)}
        for event, pool in self._homes.items():
            if pool in by_pool:
                by_pool[pool].append(event)
        for events in by_pool.values():
            # Upstream's are in a `std::deque`, which destroys its first block after the others.
            for event in events[_DEQUE_BLOCK:] + events[:_DEQUE_BLOCK]:
                self.source.destroy(event)
            self.source.trim()

    def _borrow(self, key: EventKey, queue: object) -> _Pool:
        with self._lock:
            lent, idle = self._lent[queue], self._idle[key]
            if key not in lent:
                lent[key] = idle.pop() if idle else _Pool(key, self.source.lock("event pool lock"))
            return lent[key]
