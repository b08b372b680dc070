"""Textbook caches. Unlike v1's, they keep internal events too, and reset outside their lock."""

from collections import defaultdict

from adapter.pooling.keys import EventKey, PooledEvent
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy
from l0sim import ZeError

_MAX_IDLE = 32
_MAX_PRIVATE = 32


class KeyedLifo(PoolStrategy):
    """One unbounded last-in, first-out list for each key, under one lock."""

    def __init__(self, source: EventSource) -> None:
        super().__init__(source)
        self.lock = source.lock("event cache lock")
        self.idle: defaultdict[EventKey, list[PooledEvent]] = defaultdict(list)

    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        event = self.take(key)
        if event is None:
            return self.source.create(key)
        try:
            self.source.reset(event)
        except ZeError:
            self.idle[key].append(event)
            raise
        return event

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        if self.source.can_reuse(event.key):
            self.keep(event)
        else:
            self.source.destroy(event)

    def take(self, key: EventKey) -> PooledEvent | None:
        with self.lock:
            return self.idle[key].pop() if self.idle[key] else None

    def keep(self, event: PooledEvent) -> None:
        with self.lock:
            self.idle[event.key].append(event)

    def close(self) -> None:
        for events in self.idle.values():
            while events:
                self.source.destroy(events.pop())


class Bounded(KeyedLifo):
    """As keyed-lifo, but a list that passes 32 idle events is trimmed to 16."""

    def keep(self, event: PooledEvent) -> None:
        with self.lock:
            events = self.idle[event.key]
            events.append(event)
            surplus = _cut_down(events, _MAX_IDLE)
        for oldest in surplus:
            self.source.destroy(oldest)


class ThreadShards(KeyedLifo):
    """Each thread keeps up to 32 events a key with no lock, and trades 16 with a shared list."""

    def __init__(self, source: EventSource) -> None:
        super().__init__(source)
        self._private: defaultdict[tuple[object, EventKey], list[PooledEvent]] = defaultdict(list)

    def take(self, key: EventKey) -> PooledEvent | None:
        own = self._private[self.source.current_thread, key]
        if not own:
            with self.lock:
                own += self.idle[key][-_MAX_PRIVATE // 2 :]
                del self.idle[key][-_MAX_PRIVATE // 2 :]
        return own.pop() if own else None

    def keep(self, event: PooledEvent) -> None:
        own = self._private[self.source.current_thread, event.key]
        own.append(event)
        if surplus := _cut_down(own, _MAX_PRIVATE):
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
