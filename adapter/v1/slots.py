"""v1's driver events, each made on demand in the next slot of a pool."""

from collections import defaultdict
from typing import TYPE_CHECKING

from adapter.common.settings import Settings
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import EventKey, EventKind, PooledEvent
from l0sim import EventScope, Machine, ZeContext, ZeEventPool

if TYPE_CHECKING:
    from adapter.v1.steps import Steps

Slot = tuple[ZeEventPool, int]


class Slots(EventSource):
    """A destroyed event's slot is used again, where upstream leaves it empty for good."""

    def __init__(
        self, machine: Machine, context: ZeContext, settings: Settings, steps: "Steps"
    ) -> None:
        super().__init__(machine, context)
        self._steps = steps
        self._pool_size = settings.pool_size
        self._pool_per_event = settings.no_event_cache
        self._pools: dict[ZeEventPool, None] = {}
        self._unused: dict[EventKey, Slot] = {}
        self._returned: defaultdict[EventKey, list[Slot]] = defaultdict(list)

    def can_reuse(self, key: EventKey) -> bool:
        return self._steps.can_reuse(self, key)

    def create(self, key: EventKey) -> PooledEvent:
        pool, index = (self._add_pool(key), 0) if self._pool_per_event else self._take_slot(key)
        seen_by_host = key.host_visible or key.interrupt or key.kind is not EventKind.REGULAR
        try:
            event = self._ze.event_create(pool, index, EventScope.HOST if seen_by_host else 0)
        except BaseException:
            if self._pool_per_event:
                self.retire_pool(pool)
            else:
                self.return_slot(key, (pool, index))
            raise
        return PooledEvent(key, event, pool, index)

    def destroy(self, event: PooledEvent) -> None:
        assert event.pool is not None
        self._ze.event_destroy(event.ze)
        if self._pool_per_event:
            self._steps.retire_pool(self, event.pool)
        else:
            self._steps.return_slot(self, event.key, (event.pool, event.index))

    def retire_pool(self, pool: ZeEventPool) -> None:
        del self._pools[pool]
        self._ze.event_pool_destroy(pool)

    def return_slot(self, key: EventKey, slot: Slot) -> None:
        self._returned[key].append(slot)

    def close(self) -> None:
        for pool in self._pools:
            self._ze.event_pool_destroy(pool)

    def _take_slot(self, key: EventKey) -> Slot:
        with self._lock:
            if returned := self._returned[key]:
                return returned.pop()
            pool, index = self._unused.get(key, (None, 0))
            if pool is None or index == self._pool_size:
                pool, index = self._add_pool(key), 0
            self._unused[key] = pool, index + 1
            return pool, index

    def _add_pool(self, key: EventKey) -> ZeEventPool:
        devices = [key.device] if key.device else []
        pool = self._create_pool(self._steps.describe_pool(key), self._pool_size, devices)
        self._pools[pool] = None
        return pool


def describe_pool(key: EventKey) -> EventKey:
    """Return what the driver is told of a pool for `key`: every extension that it needs."""
    return key
