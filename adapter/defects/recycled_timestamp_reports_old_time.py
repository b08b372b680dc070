"""Before b7b6b5576, an event kept the time of its recording when it went through the cache."""

from weakref import WeakKeyDictionary

from adapter.defects.defect import FIRST, Defect, seen
from adapter.pooling.keys import PooledEvent
from adapter.v1.event import Event
from adapter.v1.timestamps import Timestamps, timestamps
from l0sim import Pointer

_stored_ns: WeakKeyDictionary[PooledEvent, int] = WeakKeyDictionary()
"""Upstream caches an event together with its driver event, so this is a field of the event."""


class StoredInTheEvent(Timestamps):
    """The first query that finds the time stores it, and so does a wait for the whole queue."""

    def __init__(self) -> None:
        self._unread: dict[Event, Pointer] = {}

    def attach(self, event: Event, ticks: Pointer) -> None:
        super().attach(event, ticks)
        self._unread[event] = ticks

    def time_ns(self, event: Event, ticks: Pointer) -> int:
        assert event.pooled is not None
        return _stored_ns.get(event.pooled) or self._store(event, ticks)

    def note_idle(self) -> None:
        unread, self._unread = self._unread, {}
        for event, ticks in unread.items():
            if not event.destroyed:
                self._store(event, ticks)

    def _store(self, event: Event, ticks: Pointer) -> int:
        assert event.pooled is not None
        _stored_ns[event.pooled] = time_ns = super().time_ns(event, ticks)
        return time_ns


DEFECT = Defect(
    "recycled-timestamp-reports-old-time",
    ["v1"],
    [timestamps.replaced_by(StoredInTheEvent)],
    shipped=seen(FIRST, "2025.0.5"),
)
