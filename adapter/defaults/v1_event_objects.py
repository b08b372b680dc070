"""Upstream's event cache holds the adapter's own object along with the driver event.

So an event whose count ends too early is not freed memory. It answers as before, until the next
command takes it, and then one object stands for two commands. Only the releases that drop a
reference too many can tell the difference.
"""

from typing import Any
from weakref import WeakKeyDictionary, ref

from adapter.defaults import Default
from adapter.defects.defect import Span
from adapter.pooling.keys import PooledEvent
from adapter.v1.event import Event, new_event

_OF_THE_API = ("name", "held", "origin", "history")
_cached: WeakKeyDictionary[PooledEvent, ref["CachedEvent"]] = WeakKeyDictionary()


class CachedEvent(Event):
    def __new__(cls, queue: object, type: object, pooled: PooledEvent, *_: Any) -> "CachedEvent":
        event = _cached.pop(pooled)() if pooled in _cached else None
        if event is None:
            return super().__new__(cls)
        state = vars(event)
        kept = {name: state[name] for name in _OF_THE_API if event.held and name in state}
        state.clear()
        state.update(kept)
        return event

    def drop(self) -> None:
        pooled = self.pooled
        is_cached = self.cacheable and not self.context.backend.settings.no_event_cache
        super().drop()
        if self.destroyed and is_cached and pooled is not None:
            # The heap has said whether the program still holds it, and has poisoned it.
            object.__setattr__(self, "__class__", CachedEvent)
            self.destroyed = False
            _cached[pooled] = ref(self)


DEFAULTS = (
    Default("v1", Span("2025.2.0", "2026.1.2"), new_event.replaced_by(lambda: CachedEvent)),
)
