"""Textbook caches. Unlike v1's, they keep internal events too, and reset outside their lock."""

from collections import defaultdict

from adapter.pooling.arguments import count
from adapter.pooling.keys import EventKey, PooledEvent
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy


class KeyedLifo(PoolStrategy):
    """One unbounded stack for each key, under one lock. It keeps internal events too.

    It grows by `burst`. An event is reset outside the lock: when it is taken, or with `reset_early`
    when it is released.
    """

    def __init__(self, source: EventSource, burst: int = 1, reset_early: bool = False) -> None:
        super().__init__(source)
        self.lock = source.lock("event cache lock")
        self.idle: defaultdict[EventKey, list[PooledEvent]] = defaultdict(list)
        self._burst = count("burst", burst)
        self._reset_early = reset_early
        self._unused: set[PooledEvent] = set()

    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        event = self.take(key)
        if event is None:
            return self._refill(key)
        if event in self._unused:
            self._unused.remove(event)
        elif not self._reset_early:
            self.source.reset(event)
        return event

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        if not self.source.can_reuse(event.key):
            self.discard(event)
            return
        if self._reset_early:
            self.source.reset(event)
        self.keep(event)

    def take(self, key: EventKey) -> PooledEvent | None:
        with self.lock:
            return self.idle[key].pop() if self.idle[key] else None

    def keep(self, event: PooledEvent) -> None:
        with self.lock:
            self.idle[event.key].append(event)

    def make(self, key: EventKey) -> PooledEvent:
        return self.source.create(key)

    def discard(self, event: PooledEvent) -> None:
        self.source.destroy(event)

    def close(self) -> None:
        for events in self.idle.values():
            while events:
                self.source.destroy(events.pop())

    def _refill(self, key: EventKey) -> PooledEvent:
        spare: list[PooledEvent] = []
        try:
            while len(spare) < self._burst:
                spare.append(self.make(key))
            return spare.pop()
        finally:
            if spare:
                with self.lock:
                    self._unused.update(spare)
                    self.idle[key] += spare


class Bounded(KeyedLifo):
    """As keyed-lifo, but a list that passes `limit` idle events is trimmed to half of that."""

    def __init__(self, source: EventSource, limit: int = 32) -> None:
        super().__init__(source)
        self._limit = count("limit", limit)

    def keep(self, event: PooledEvent) -> None:
        with self.lock:
            events = self.idle[event.key]
            events.append(event)
            surplus = _cut_down(events, self._limit)
        for oldest in surplus:
            self.source.destroy(oldest)


class ThreadShards(KeyedLifo):
    """Each thread keeps `limit` events a key with no lock, and trades half with a shared list.

    A thread that ends strands them.
    """

    def __init__(self, source: EventSource, limit: int = 32, reset_early: bool = False) -> None:
        super().__init__(source, reset_early=reset_early)
        self._limit = count("limit", limit)
        self._private: defaultdict[tuple[object, EventKey], list[PooledEvent]] = defaultdict(list)

    def take(self, key: EventKey) -> PooledEvent | None:
        own = self._private[self.source.current_thread, key]
        if not own:
            with self.lock:
                own += self.idle[key][-self._limit // 2 :]
                del self.idle[key][-self._limit // 2 :]
        return own.pop() if own else None

    def keep(self, event: PooledEvent) -> None:
        own = self._private[self.source.current_thread, event.key]
        own.append(event)
        if surplus := _cut_down(own, self._limit):
            with self.lock:
                self.idle[event.key] += surplus

    def close(self) -> None:
        while self._private:
            (_, key), events = self._private.popitem()
            self.idle[key] += events
        super().close()


def _cut_down(events: list[PooledEvent], limit: int) -> list[PooledEvent]:
    """If there are more than `limit`, remove and return the oldest, to leave half of it."""
    surplus = events[: -limit // 2] if len(events) > limit else []
    del events[: len(surplus)]
    return surplus
