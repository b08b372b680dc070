"""v1's driver events, each made on demand in the next slot of a pool."""

from collections import defaultdict
from collections.abc import Sequence

from adapter.common.failures import on_failure
from adapter.common.settings import Settings
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.pooling.source import EventSource
from adapter.steps import Steps, step
from l0sim import EventScope, Machine, ZeContext, ZeDevice, ZeEvent, ZeEventPool

Slot = tuple[ZeEventPool, int]


class Slots(EventSource):
    """A destroyed event's slot is used again, where upstream leaves it empty for good."""

    def __init__(
        self,
        machine: Machine,
        context: ZeContext,
        devices: Sequence[ZeDevice],
        settings: Settings,
        steps: Steps,
    ) -> None:
        super().__init__(machine, context)
        self.driver = machine.ze
        self._devices = devices
        self._new_event_ns = machine.profile.costs.v1_new_event_ns
        self._steps = steps
        self.pool_size = settings.pool_size
        self.pool_per_event = settings.no_event_cache and steps[uncached_events_stand_alone]()
        self.pools: dict[ZeEventPool, EventKey] = {}
        self._unused: dict[EventKey, Slot] = {}
        self._returned: defaultdict[EventKey, list[Slot]] = defaultdict(list)

    def can_reuse(self, key: EventKey) -> bool:
        return not key.profiling or self._steps[can_reuse_profiled](self, key)

    def _create(self, key: EventKey) -> PooledEvent:
        self._scheduler.spend(self._new_event_ns)
        pool, index = (self._add_pool(key), 0) if self.pool_per_event else self._take_slot(key)
        try:
            event = self._event_at(key, pool, index)
        except BaseException:
            if self.pool_per_event:
                self._steps[end_unused_pool](self, pool)
            else:
                self._steps[return_slot](self, key, (pool, index))
            raise
        return PooledEvent(key, event, pool, index)

    def _destroy(self, event: PooledEvent) -> None:
        assert event.pool is not None
        self._ze.event_destroy(event.ze)
        if self.pool_per_event:
            self.give_up_pool(event.pool)
        else:
            self._steps[return_slot](self, event.key, (event.pool, event.index))

    def give_up_pool(self, pool: ZeEventPool) -> None:
        self._steps[retire_pool](self, pool)

    def end_pool(self, pool: ZeEventPool) -> None:
        del self.pools[pool]
        self._ze.event_pool_destroy(pool)

    def put_back(self, key: EventKey, slot: Slot) -> None:
        self._returned[key].append(slot)

    def close(self) -> None:
        by_key: defaultdict[EventKey, list[ZeEventPool]] = defaultdict(list)
        for pool, key in self.pools.items():
            by_key[key].insert(0, pool)
        for key in sorted(by_key, key=_closing_order):
            for pool in by_key[key]:
                self._ze.event_pool_destroy(pool)

    def _take_slot(self, key: EventKey) -> Slot:
        with self._lock:
            if returned := self._returned[key]:
                return returned.pop()
            pool, index = self._unused.get(key, (None, 0))
            if pool is None or index == self.pool_size:
                with on_failure(self._steps[note_refused_pool], self, key):
                    pool, index = self._add_pool(key), 0
            self._unused[key] = pool, index + 1
            return pool, index

    def _add_pool(self, key: EventKey) -> ZeEventPool:
        pool = self._pool_for(key, self.pool_size)
        self.pools[pool] = key
        return pool

    def _pool_for(self, key: EventKey, size: int) -> ZeEventPool:
        devices = [key.device] if key.device else self._devices
        return self._create_pool(self._steps[describe_pool](key), size, devices)

    def _event_at(self, key: EventKey, pool: ZeEventPool, index: int) -> ZeEvent:
        seen_by_host = key.host_visible or key.interrupt or key.kind is not EventKind.REGULAR
        return self._ze.event_create(pool, index, EventScope.HOST if seen_by_host else 0)


def _closing_order(key: EventKey) -> tuple[bool, ...]:
    """Upstream has fixed places for the pools of no device, and adds the others as they come."""
    if key.device:
        return (True,)
    is_counter = key.kind is not EventKind.REGULAR
    return False, key.interrupt, is_counter, not key.host_visible, not key.profiling


@step
def can_reuse_profiled(slots: Slots, key: EventKey) -> bool:
    """Whether a used event that takes timestamps is as good as a new one after a reset."""
    return EventSource.can_reuse(slots, key)


@step
def return_slot(slots: Slots, key: EventKey, slot: Slot) -> None:
    """The slot of a destroyed event serves the next one."""
    slots.put_back(key, slot)


@step
def uncached_events_stand_alone() -> bool:
    """With caching off, each event has a pool of its own."""
    return True


@step
def retire_pool(slots: Slots, pool: ZeEventPool) -> None:
    """With caching off, a pool ends with its one event."""
    slots.end_pool(pool)


@step
def describe_pool(key: EventKey) -> EventKey:
    """Return what the driver is told of a pool for `key`: every extension that it needs."""
    return key


@step
def note_refused_pool(slots: Slots, key: EventKey) -> None:
    """A pool that was never made leaves nothing to destroy."""


@step
def end_unused_pool(slots: Slots, pool: ZeEventPool) -> None:
    """With caching off, the pool of an event that could not be made has no other use."""
    slots.end_pool(pool)
