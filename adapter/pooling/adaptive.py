"""A strategy that aims to be as fast as the faster of upstream's two, and as lean as the leaner."""

import math
from collections import defaultdict, deque

from attrs import define, field

from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy
from l0sim import Atomic, Lock, ZeError

_TRIALS = 3
"""The first releases, which time a reset against a destroy and a create."""


@define(eq=False)
class _Shelf:
    """A single-producer queue: its thread adds with an atomic store, and any taker locks."""

    lock: Lock
    end: Atomic
    events: deque[PooledEvent] = field(factory=deque)


_Shelves = dict[object, _Shelf]
"""By thread."""


class Adaptive(PoolStrategy):
    """Per-thread lists that any thread may take from. It recreates events if resets cost more.

    An event is created only when no thread has an idle one of its key. Each creation first destroys
    an idle internal event, which v1 would not have kept, so keeping those does not raise the peak.
    """

    def __init__(self, source: EventSource) -> None:
        super().__init__(source)
        self._kept: defaultdict[EventKey, _Shelves] = defaultdict(dict)
        self._internal: defaultdict[EventKey, _Shelves] = defaultdict(dict)
        self._trials_left = _TRIALS
        self._reset_ns = self._recreate_ns = math.inf

    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        # In the other order, an internal event could join idle kept ones and never be evicted.
        event = self._take(self._kept[key]) or self._take(self._internal[key])
        if event is None:
            self._make_room()
            return self.source.create(key)
        self.source.reset(event)
        return event

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        key = event.key
        reusable, needs_reset = self.source.can_reuse(key), key.kind is EventKind.REGULAR
        if reusable and needs_reset and self._trials_left:
            self._trials_left -= 1
            try:
                event = self._time_both_ways(event)
            except ZeError:
                # The event is gone, which is all that a release has to achieve.
                return
        if not reusable or (needs_reset and self._recreate_ns < self._reset_ns):
            self.source.destroy(event)
        else:
            self._shelve((self._internal if internal else self._kept)[key], event)

    def close(self) -> None:
        for shelves in (*self._kept.values(), *self._internal.values()):
            for shelf in shelves.values():
                while shelf.events:
                    self.source.destroy(shelf.events.pop())

    def _time_both_ways(self, event: PooledEvent) -> PooledEvent:
        """Reset `event`, then replace it. Its slot is free by then, so no pool is made."""
        source = self.source
        start_ns = source.read_clock_ns()
        try:
            source.reset(event)
            reset_ns = source.read_clock_ns()
        finally:
            source.destroy(event)
        event = source.create(event.key)
        end_ns = source.read_clock_ns()
        self._reset_ns = min(self._reset_ns, reset_ns - start_ns)
        self._recreate_ns = min(self._recreate_ns, end_ns - reset_ns)
        return event

    def _shelve(self, shelves: _Shelves, event: PooledEvent) -> None:
        thread = self.source.current_thread
        if thread not in shelves:
            source = self.source
            shelves[thread] = _Shelf(source.lock("event shelf lock"), source.atomic("shelf's end"))
        shelves[thread].end.store(event)
        shelves[thread].events.append(event)

    def _take(self, shelves: _Shelves) -> PooledEvent | None:
        """Take from this thread's shelf, or else from the fullest."""
        while shelves:
            shelf = shelves.get(self.source.current_thread)
            if shelf is None or not shelf.events:
                shelf = max(shelves.values(), key=lambda other: len(other.events))
            if not shelf.events:
                break
            with shelf.lock:
                shelf.end.load()
                if shelf.events:
                    return shelf.events.popleft()
        return None

    def _make_room(self) -> None:
        for shelves in list(self._internal.values()):
            if event := self._take(shelves):
                self.source.destroy(event)
                return
