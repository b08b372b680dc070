"""A cache with no lock: Treiber's stack, for each key."""

from attrs import define

from adapter.pooling.caches import KeyedLifo
from adapter.pooling.keys import EventKey, PooledEvent
from adapter.pooling.source import EventSource
from l0sim import Atomic


@define(eq=False)
class _Link:
    """No link is used twice, which stands for the counter that C++ would keep beside the top."""

    event: PooledEvent
    below: "_Link | None"


class LockFree(KeyedLifo):
    """As keyed-lifo, with one compare-and-exchange in place of each lock."""

    def __init__(self, source: EventSource, reset_early: bool = False) -> None:
        super().__init__(source, reset_early=reset_early)
        self._tops: dict[EventKey, Atomic] = {}

    def take(self, key: EventKey) -> PooledEvent | None:
        top = self._top(key)
        link: _Link | None = top.load()
        while link and not top.compare_exchange(link, link.below):
            link = top.load()
        return link.event if link else None

    def keep(self, event: PooledEvent) -> None:
        top = self._top(event.key)
        while not top.compare_exchange(below := top.load(), _Link(event, below)):
            pass

    def close(self) -> None:
        for key in self._tops:
            while event := self.take(key):
                self.source.destroy(event)

    def _top(self, key: EventKey) -> Atomic:
        if key not in self._tops:
            self._tops[key] = self.source.atomic("top of the event stack")
        return self._tops[key]
