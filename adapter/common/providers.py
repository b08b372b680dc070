"""Driver events as v2 makes them: counter-based ones singly, the rest 64 to a pool."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from adapter.pooling.keys import EventKey, PooledEvent
from adapter.pooling.source import COUNTER_FLAGS, EventSource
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


class Providers(EventSource):
    """The counter provider, and the normal one that it falls back to."""

    def __init__(
        self, machine: Machine, context: ZeContext, devices: Sequence[ZeDevice], singly: bool
    ) -> None:
        super().__init__(machine, context)
        self._devices = devices
        self._singly = singly
        self._free: dict[ZeEventPool, list[PooledEvent]] = {}
        self._pools: defaultdict[EventKey, list[ZeEventPool]] = defaultdict(list)
        """The last of a key's pools is its current one."""

    def needs_pool(self, key: EventKey) -> bool:
        return not (self._singly and key.device and key.kind in COUNTER_FLAGS)

    def _create(self, key: EventKey) -> PooledEvent:
        if key.device and not self.needs_pool(key):
            flags = COUNTER_FLAGS[key.kind] | CounterFlag.HOST_VISIBLE
            flags |= key.profiling * CounterFlag.KERNEL_TIMESTAMP
            made = self._ze.counter_based_event_create2(self._context, key.device, flags)
            return PooledEvent(key, made)
        with self._lock:
            pools = self._pools[key]
            if pools and not self._free[pools[-1]]:
                pools.sort(key=lambda pool: len(self._free[pool]))
            if not pools or not self._free[pools[-1]]:
                self._add_pool(key)
            return self._free[pools[-1]].pop()

    def _destroy(self, event: PooledEvent) -> None:
        if event.pool is None:
            self._ze.event_destroy(event.ze)
        else:
            if event.key.kind not in COUNTER_FLAGS:
                with suppress(ZeError):
                    self._ze.event_host_reset(event.ze)
            self._free[event.pool].append(event)

    def close(self) -> None:
        for pool, events in self._free.items():
            for event in events:
                self._ze.event_destroy(event.ze)
            self._ze.event_pool_destroy(pool)

    def _add_pool(self, key: EventKey) -> None:
        pool = self._pool_for(key, _POOL_SIZE)
        self._pools[key].append(pool)
        events = self._free[pool] = []
        for index in range(_POOL_SIZE):
            events.append(PooledEvent(key, self._event_at(key, pool, index), pool, index))

    def _pool_for(self, key: EventKey, size: int) -> ZeEventPool:
        return self._create_pool(key, size, self._devices)

    def _event_at(self, key: EventKey, pool: ZeEventPool, index: int) -> ZeEvent:
        return self._ze.event_create(pool, index, EventScope.HOST)
