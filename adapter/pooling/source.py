"""Driver events, and the slots of the driver pools that they live in."""

from collections import defaultdict

from adapter.pooling.strategy import EventKey, EventKind, PooledEvent
from l0sim import (
    CounterFlag,
    EventPoolFlag,
    EventScope,
    Lock,
    Machine,
    ZeContext,
    ZeEventPool,
)

_COUNTER_FLAGS = {EventKind.REGULAR: None, EventKind.COUNTER: CounterFlag.IMMEDIATE}


class EventSource:
    """What a strategy makes, resets and destroys events with.

    A destroyed event's slot is used again, where upstream's v1 leaves it empty for good.
    """

    def __init__(
        self, machine: Machine, context: ZeContext, pool_size: int, pool_per_event: bool = False
    ) -> None:
        self._ze = machine.ze
        self._host = machine.host
        self._context = context
        self._pool_size = pool_size
        self._pool_per_event = pool_per_event
        self._lock = self.lock("event pool lock")
        self._pools: list[ZeEventPool] = []
        self._unused: dict[EventKey, tuple[ZeEventPool, int]] = {}
        self._returned: defaultdict[EventKey, list[tuple[ZeEventPool, int]]] = defaultdict(list)

    def lock(self, name: str) -> Lock:
        """Return a new lock. Taking it, and waiting for it, cost simulated time."""
        return self._host.lock(name)

    def create(self, key: EventKey) -> PooledEvent:
        pool, index = (self._create_pool(key), 0) if self._pool_per_event else self._take_slot(key)
        seen_by_host = key.host_visible or key.interrupt or key.kind is not EventKind.REGULAR
        event = self._ze.event_create(pool, index, EventScope.HOST if seen_by_host else 0)
        return PooledEvent(key, event, pool, index)

    def reset(self, event: PooledEvent) -> None:
        """Make a used event ready for its next command. A counter-based one always is."""
        if event.key.kind is EventKind.REGULAR:
            self._ze.event_host_reset(event.ze)

    def destroy(self, event: PooledEvent) -> None:
        self._ze.event_destroy(event.ze)
        if self._pool_per_event:
            self._ze.event_pool_destroy(event.pool)
        else:
            self._returned[event.key].append((event.pool, event.index))

    def close(self) -> None:
        for pool in self._pools:
            self._ze.event_pool_destroy(pool)

    def _take_slot(self, key: EventKey) -> tuple[ZeEventPool, int]:
        with self._lock:
            if returned := self._returned[key]:
                return returned.pop()
            pool, index = self._unused.get(key, (None, 0))
            if pool is None or index == self._pool_size:
                pool, index = self._create_pool(key), 0
                self._pools.append(pool)
            self._unused[key] = pool, index + 1
            return pool, index

    def _create_pool(self, key: EventKey) -> ZeEventPool:
        flags = key.host_visible * EventPoolFlag.HOST_VISIBLE
        flags |= key.profiling * EventPoolFlag.KERNEL_TIMESTAMP
        devices = [key.device] if key.device else []
        return self._ze.event_pool_create(
            self._context, self._pool_size, flags, devices, _COUNTER_FLAGS[key.kind], key.interrupt
        )
