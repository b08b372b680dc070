"""The strategies that Intel's adapters use."""

from collections import defaultdict, deque

from adapter.pooling.source import EventSource
from adapter.pooling.strategy import EventKey, PooledEvent, PoolStrategy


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
        self._lists: defaultdict[EventKey, deque[PooledEvent]] = defaultdict(deque)

    def list_for(self, key: EventKey) -> deque[PooledEvent]:
        return self._lists[key]

    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        with self._lock:
            events = self.list_for(key)
            if events and events[0].key == key:
                self.source.reset(events[0])
                return events.popleft()
        return self.source.create(key)

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        # A reset keeps the old timestamps, so a profiling event is never used twice (8840488c1).
        if internal or event.key.profiling:
            self.source.destroy(event)
        else:
            with self._lock:
                self.list_for(event.key).append(event)

    def close(self) -> None:
        for events in self._lists.values():
            while events:
                self.source.destroy(events.popleft())
