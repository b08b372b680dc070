"""A strategy that aims to be as fast as the faster of upstream's two, and as lean as the leaner."""

from collections import defaultdict, deque
from collections.abc import Callable
from typing import TypeVar

from attrs import define, field

from adapter.pooling.source import EventSource
from adapter.pooling.strategy import EventKey, EventKind, PooledEvent, PoolStrategy
from l0sim import Lock

_SAMPLES = 3

Argument = TypeVar("Argument")
Result = TypeVar("Result")


@define(eq=False)
class _Shelf:
    """A single-producer queue: its thread adds with a plain store, and any taker locks."""

    lock: Lock
    events: deque[PooledEvent] = field(factory=deque)


_Shelves = dict[object, _Shelf]
"""By thread."""


@define
class _Price:
    """The least time that a call took in its first few uses. The others may have made a pool."""

    source: EventSource
    samples: list[int] = field(factory=list)
    ns: int | None = None

    def pay(self, call: Callable[[Argument], Result], argument: Argument) -> Result:
        if self.ns is not None:
            return call(argument)
        start_ns = self.source.read_clock_ns()
        result = call(argument)
        self.samples.append(self.source.read_clock_ns() - start_ns)
        if len(self.samples) >= _SAMPLES:
            self.ns = min(self.samples)
        return result


class Adaptive(PoolStrategy):
    """Per-thread lists that any thread may take from. It recreates events if resets cost more.

    An event is created only when no thread has an idle one of its key. Internal events are kept on
    sufferance: each creation first destroys an idle one, so keeping them never raises the peak.
    """

    def __init__(self, source: EventSource) -> None:
        super().__init__(source)
        self._kept: defaultdict[EventKey, _Shelves] = defaultdict(dict)
        self._suffered: defaultdict[EventKey, _Shelves] = defaultdict(dict)
        self._reset, self._create, self._destroy = (_Price(source) for _ in range(3))

    def acquire(self, key: EventKey, queue: object) -> PooledEvent:
        event = self._take(self._suffered[key]) or self._take(self._kept[key])
        if event is None:
            self._make_room()
            if key.kind is not EventKind.REGULAR:
                return self.source.create(key)
            return self._create.pay(self.source.create, key)
        if key.kind is EventKind.REGULAR:
            try:
                self._reset.pay(self.source.reset, event)
            except Exception:
                self._shelve(self._kept[key], event)
                raise
        return event

    def release(self, event: PooledEvent, queue: object, internal: bool) -> None:
        key = event.key
        if not self.source.can_reuse(key):
            self.source.destroy(event)
        elif key.kind is EventKind.REGULAR and self._should_recreate():
            self._destroy.pay(self.source.destroy, event)
        else:
            self._shelve((self._suffered if internal else self._kept)[key], event)

    def close(self) -> None:
        for shelves in (*self._kept.values(), *self._suffered.values()):
            for shelf in shelves.values():
                while shelf.events:
                    self.source.destroy(shelf.events.pop())

    def _should_recreate(self) -> bool:
        """Price a reset first. Then try the other way, until it is known to cost more."""
        reset_ns = self._reset.ns
        return reset_ns is not None and reset_ns > (self._create.ns or 0) + (self._destroy.ns or 0)

    def _shelve(self, shelves: _Shelves, event: PooledEvent) -> None:
        thread = self.source.current_thread
        if thread not in shelves:
            shelves[thread] = _Shelf(self.source.lock("event shelf lock"))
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
                if shelf.events:
                    return shelf.events.popleft()
        return None

    def _make_room(self) -> None:
        for shelves in list(self._suffered.values()):
            if event := self._take(shelves):
                self.source.destroy(event)
                return
