"""What a strategy makes, resets and destroys driver events with."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from adapter.pooling.keys import DriverPool, EventKey, EventKind, PooledEvent
from l0sim import (
    Atomic,
    CounterFlag,
    EventPoolFlag,
    InputError,
    Lock,
    Machine,
    ZeContext,
    ZeDevice,
    ZeError,
    ZeEvent,
    ZeEventPool,
)

MAX_POOL_SIZE = 2**20
COUNTER_FLAGS = {
    EventKind.COUNTER: CounterFlag.IMMEDIATE,
    EventKind.COUNTER_FOR_REGULAR_LISTS: CounterFlag.NON_IMMEDIATE,
    EventKind.COUNTER_FOR_ANY_LIST: CounterFlag.IMMEDIATE | CounterFlag.NON_IMMEDIATE,
}


class EventSource(ABC):
    """The driver's events, as one adapter creates them. Each call costs simulated time."""

    def __init__(self, machine: Machine, context: ZeContext) -> None:
        self._ze = machine.ze
        self._host = machine.host
        self._scheduler = machine.scheduler
        self._clock_ns = machine.profile.costs.default_call_ns
        self._context = context
        self._lock = self.lock("event slot lock")
        self._new_event_ns = 0
        self.on_use: Callable[[PooledEvent, str], None] | None = None

    def lock(self, name: str) -> Lock:
        """Return a new lock. Taking it, and waiting for it, cost simulated time."""
        return self._host.lock(name)

    def atomic(self, name: str, value: object = None) -> Atomic:
        """Return a variable with `load`, `store`, `exchange`, `add` and `compare_exchange`."""
        return self._host.atomic(name, value)

    @property
    def current_thread(self) -> object:
        """What stands for the calling thread, as a key for thread-local data."""
        return self._host.current_thread

    def read_clock_ns(self) -> int:
        """Return the simulated time. Reading it costs as much as a trivial driver call."""
        self._scheduler.spend(self._clock_ns)
        return self._host.now_ns

    def can_reuse(self, key: EventKey) -> bool:
        """Whether a used event of `key` is as good as a new one after `reset`.

        A counter-based event keeps its timestamps until a command signals it, which only v2's
        queues always do. Since 8840488c1 upstream's v1 reuses no profiling event of any kind.
        """
        return not key.profiling or key.kind not in (EventKind.REGULAR, EventKind.COUNTER)

    def needs_pool(self, key: EventKey) -> bool:
        """Whether the adapter makes events of `key` in the driver's pools."""
        return True

    def create_pool(self, key: EventKey, size: int) -> DriverPool:
        """Return a pool of `size` slots, which the strategy must destroy."""
        if not (isinstance(size, int) and 1 <= size <= MAX_POOL_SIZE):
            raise InputError(f"a pool has 1 to {MAX_POOL_SIZE:,} slots, not {size!r}")
        return DriverPool(key, self._pool_for(key, size), size)

    def destroy_pool(self, pool: DriverPool) -> None:
        """Destroy a pool from `create_pool`."""
        self._ze.event_pool_destroy(pool.ze)

    def create(self, key: EventKey, pool: DriverPool | None = None) -> PooledEvent:
        """Return a new event: in a free slot of `pool`, or else where the adapter makes its own."""
        event = self._create(key) if pool is None else self._create_in(key, pool)
        if self.on_use:
            self.on_use(event, "made")
        return event

    def reset(self, event: PooledEvent) -> None:
        """Make a used event ready for its next command. A counter-based one always is."""
        if self.on_use:
            self.on_use(event, "reset")
        if event.key.kind not in COUNTER_FLAGS:
            # Only a lost device refuses this. A release must go on, and an append will tell.
            try:
                self._ze.event_host_reset(event.ze)
            except ZeError:
                return

    def destroy(self, event: PooledEvent) -> None:
        """Destroy an event, and free its slot."""
        if self.on_use:
            self.on_use(event, "destroyed")
        if event.home is None:
            self._destroy(event)
        else:
            self._ze.event_destroy(event.ze)
            event.home.return_slot(event.index)

    def trim(self) -> None:  # noqa: B027
        """Let the adapter destroy those of its own pools that have no event in use."""

    @abstractmethod
    def close(self) -> None:
        """Destroy the adapter's own pools. The adapter calls this, after the strategy's `close`."""

    @abstractmethod
    def _create(self, key: EventKey) -> PooledEvent: ...

    @abstractmethod
    def _destroy(self, event: PooledEvent) -> None: ...

    @abstractmethod
    def _pool_for(self, key: EventKey, size: int) -> ZeEventPool: ...

    @abstractmethod
    def _event_at(self, key: EventKey, pool: ZeEventPool, index: int) -> ZeEvent: ...

    def _create_in(self, key: EventKey, pool: DriverPool) -> PooledEvent:
        if key != pool.key:
            raise InputError(f"an event was to be made in {pool.ze}, which is for another key")
        index = pool.take_slot()
        try:
            self._scheduler.spend(self._new_event_ns)
            return PooledEvent(key, self._event_at(key, pool.ze, index), pool.ze, index, pool)
        except BaseException:
            pool.return_slot(index)
            raise

    def _create_pool(self, key: EventKey, count: int, devices: Sequence[ZeDevice]) -> ZeEventPool:
        flags = key.host_visible * EventPoolFlag.HOST_VISIBLE
        flags |= key.profiling * EventPoolFlag.KERNEL_TIMESTAMP
        return self._ze.event_pool_create(
            self._context, count, flags, devices, COUNTER_FLAGS.get(key.kind), key.interrupt
        )
