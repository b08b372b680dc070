"""What a strategy makes, resets and destroys driver events with."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from l0sim import (
    CounterFlag,
    EventPoolFlag,
    Lock,
    Machine,
    ZeContext,
    ZeDevice,
    ZeError,
    ZeEventPool,
)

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

    def lock(self, name: str) -> Lock:
        """Return a new lock. Taking it, and waiting for it, cost simulated time."""
        return self._host.lock(name)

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

        Old timestamps outlast a reset (8840488c1). Only the kind of v2's queues is spared: it is
        counter-based, and always signalled by a command, which replaces them.
        """
        return not key.profiling or key.kind is EventKind.COUNTER_FOR_ANY_LIST

    @abstractmethod
    def create(self, key: EventKey) -> PooledEvent: ...

    def reset(self, event: PooledEvent) -> None:
        """Make a used event ready for its next command. A counter-based one always is."""
        if event.key.kind not in COUNTER_FLAGS:
            # Only a lost device refuses this. A release must go on, and an append will tell.
            try:
                self._ze.event_host_reset(event.ze)
            except ZeError:
                return

    @abstractmethod
    def destroy(self, event: PooledEvent) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Destroy the driver pools. The adapter calls this, after the strategy's `close`."""

    def _create_pool(self, key: EventKey, count: int, devices: Sequence[ZeDevice]) -> ZeEventPool:
        flags = key.host_visible * EventPoolFlag.HOST_VISIBLE
        flags |= key.profiling * EventPoolFlag.KERNEL_TIMESTAMP
        return self._ze.event_pool_create(
            self._context, count, flags, devices, COUNTER_FLAGS.get(key.kind), key.interrupt
        )
