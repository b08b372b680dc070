"""Locks and atomics that tell the hooks what they cost, and which threads they put in order."""

from typing import Any

from l0sim.core.locks import Lock
from l0sim.core.scheduler import Scheduler, Thread
from l0sim.device.hooks import Hooks
from l0sim.profiles.schema import Costs

_MOVE_NS = 1  # Assumed: on x86, a load that acquires or a store that releases is a plain move.


class WatchedLock(Lock):
    __slots__ = ("__weakref__", "_hooks")

    def __init__(self, scheduler: Scheduler, name: str, costs: Costs, hooks: Hooks) -> None:
        super().__init__(scheduler, name, costs.lock_ns, costs.lock_handoff_ns)
        self._hooks = hooks

    def acquire(self, blocking: bool = True) -> bool:
        scheduler = self._scheduler
        thread = scheduler.current
        began_ns, wakeups = scheduler.now_ns, thread.wakeups
        if taken := Lock.acquire(self, blocking):
            for observer in self._hooks.observed:
                observer(self)
        for hook in self._hooks.held_up:
            hook(self.name, began_ns, scheduler.now_ns, thread.wakeups != wakeups)
        return taken

    def release(self) -> None:
        for hook in self._hooks.published:
            hook(self)
        Lock.release(self)

    __enter__ = acquire

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self.release()


class Atomic:
    """One value that threads share with no lock. A read acquires, and a write releases.

    Each operation first takes its time, in which other threads run, and then acts at once.
    """

    def __init__(
        self, scheduler: Scheduler, name: str, costs: Costs, hooks: Hooks, value: object
    ) -> None:
        self.name = name
        self._scheduler = scheduler
        self._costs = costs
        self._hooks = hooks
        self._value: Any = value
        self._owner: Thread | None = None
        self._owned_until_ns = 0

    def __repr__(self) -> str:
        return self.name

    def load(self) -> Any:
        self._spend(_MOVE_NS)
        return self._read()

    def store(self, value: object) -> None:
        self._spend(_MOVE_NS)
        self._write(value)

    def exchange(self, value: object) -> Any:
        """Return the value that it had."""
        before = self._read_to_change()
        self._write(value)
        return before

    def add(self, amount: int) -> Any:
        """Return the value that it had."""
        before = self._read_to_change()
        self._write(before + amount)
        return before

    def compare_exchange(self, expected: object, value: object) -> bool:
        """Store `value` if it holds `expected`: that very object, or an equal whole number."""
        before = self._read_to_change()
        if matches := before is expected or (isinstance(before, int) and before == expected):
            self._write(value)
        return matches

    def _read_to_change(self) -> Any:
        """Two threads that change it at once pass it between them, as they would a lock."""
        scheduler, costs = self._scheduler, self._costs
        taken = self._owner is not scheduler.current and scheduler.now_ns < self._owned_until_ns
        cost_ns = costs.atomic_ns + taken * costs.lock_handoff_ns
        self._owner, self._owned_until_ns = scheduler.current, scheduler.now_ns + cost_ns
        self._spend(cost_ns, taken)
        return self._read()

    def _spend(self, ns: int, waited: bool = False) -> None:
        began_ns = self._scheduler.now_ns
        self._scheduler.spend(ns)
        for hook in self._hooks.held_up:
            hook(self.name, began_ns, self._scheduler.now_ns, waited)

    def _read(self) -> Any:
        for hook in self._hooks.observed:
            hook(self)
        return self._value

    def _write(self, value: object) -> None:
        self._value = value
        for hook in self._hooks.published:
            hook(self)
