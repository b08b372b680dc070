"""Driver events as v2 makes them: counter-based ones singly, the rest 64 to a pool."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from adapter.common.failures import on_failure
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.pooling.source import COUNTER_FLAGS, EventSource
from adapter.steps import step
from l0sim import (
    CounterFlag,
    EventScope,
    Machine,
    ZeContext,
    ZeDevice,
    ZeError,
    ZeEvent,
    ZeEventPool,
)

_POOL_SIZE = 64


class CounterEvents(NamedTuple):
    """How counter-based events are made."""

    singly: bool
    """Or else in pools."""
    for_any_list: bool = True
    """Whether those of immediate lists suit regular ones too, as a graph needs."""


@step
def counter_events(driver_makes_them_singly: bool) -> CounterEvents:
    """Return how v2 makes its counter-based events."""
    return CounterEvents(driver_makes_them_singly)


class Providers(EventSource):
    """The counter provider, and the normal one that it falls back to."""

    def __init__(
        self,
        machine: Machine,
        context: ZeContext,
        devices: Sequence[ZeDevice],
        singly: bool,
        for_any_list: bool = True,
    ) -> None:
        super().__init__(machine, context)
        self._devices = devices
        self._singly = singly
        self._for_any_list = for_any_list
        self._used: set[PooledEvent] = set()
        """The free events that need a reset."""
        self._free: dict[ZeEventPool, list[PooledEvent]] = {}
        self._pools: defaultdict[EventKey, list[ZeEventPool]] = defaultdict(list)
        """The last of a key's pools is its current one."""

    def needs_pool(self, key: EventKey) -> bool:
        return not (self._singly and key.device and key.kind in COUNTER_FLAGS)

    def _create(self, key: EventKey) -> PooledEvent:
        if key.device and not self.needs_pool(key):
            flags = COUNTER_FLAGS[self._as_made(key).kind] | CounterFlag.HOST_VISIBLE
            flags |= key.profiling * CounterFlag.KERNEL_TIMESTAMP
            made = self._ze.counter_based_event_create2(self._context, key.device, flags)
            return PooledEvent(key, made)
        with self._lock:
            pools = self._pools[key]
            if pools and not self._free[pools[-1]]:
                pools.sort(key=lambda pool: len(self._free[pool]))
            if not pools or not self._free[pools[-1]]:
                self._add_pool(key)
            event = self._free[pools[-1]].pop()
        if event in self._used:
            self._used.remove(event)
            # Only a lost device refuses this, and an append will tell.
            with suppress(ZeError):
                self._ze.event_host_reset(event.ze)
        return event

    def _destroy(self, event: PooledEvent) -> None:
        if event.pool is None:
            self._ze.event_destroy(event.ze)
        else:
            if event.key.kind not in COUNTER_FLAGS:
                self._used.add(event)
            self._free[event.pool].append(event)

    def trim(self) -> None:
        with self._lock:
            for pools in self._pools.values():
                for pool in [pool for pool in pools if len(self._free[pool]) == _POOL_SIZE]:
                    pools.remove(pool)
                    self._destroy_pool(pool)

    def close(self) -> None:
        for pool in list(self._free):
            self._destroy_pool(pool)

    def _destroy_pool(self, pool: ZeEventPool) -> None:
        for event in self._free.pop(pool):
            self._used.discard(event)
            self._ze.event_destroy(event.ze)
        self._ze.event_pool_destroy(pool)

    def _as_made(self, key: EventKey) -> EventKey:
        if key.kind is EventKind.COUNTER_FOR_ANY_LIST and not self._for_any_list:
            return key._replace(kind=EventKind.COUNTER)
        return key

    def _add_pool(self, key: EventKey) -> None:
        pool = self._pool_for(key, _POOL_SIZE)
        events = self._free[pool] = []
        with on_failure(self._destroy_pool, pool):
            for index in range(_POOL_SIZE):
                events.append(PooledEvent(key, self._event_at(key, pool, index), pool, index))
        self._pools[key].append(pool)

    def _pool_for(self, key: EventKey, size: int) -> ZeEventPool:
        return self._create_pool(self._as_made(key), size, self._devices)

    def _event_at(self, key: EventKey, pool: ZeEventPool, index: int) -> ZeEvent:
        return self._ze.event_create(pool, index, EventScope.HOST)
