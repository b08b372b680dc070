"""A simulated mutex."""

from collections import deque
from collections.abc import Callable

from l0sim.core.scheduler import Scheduler, Thread

HeldUp = Callable[[str, int, int, bool], None]
"""Hears of a thread's time for a named lock or atomic: its start, its end, and if it waited."""


class Lock:
    """A first-come, first-served mutex that is not re-entrant. Make one with `Host.lock`.

    Waiting for it takes simulated time, and a deadlock is reported.
    """

    __slots__ = ("_cost_ns", "_handoff_ns", "_scheduler", "_waiters", "holder", "name")

    def __init__(self, scheduler: Scheduler, name: str, cost_ns: int, handoff_ns: int = 0) -> None:
        self.name = name
        self.holder: Thread | None = None
        self._scheduler = scheduler
        self._cost_ns = cost_ns
        self._handoff_ns = handoff_ns
        self._waiters: deque[Thread] = deque()

    def __repr__(self) -> str:
        return self.name

    def acquire(self, blocking: bool = True) -> bool:
        """Take the lock. Without `blocking`, return False at once if it is held."""
        scheduler = self._scheduler
        # Locks are the commonest thing to take time, so the quiet case of `spend` is inlined.
        until = scheduler.now_ns + self._cost_ns
        if until < scheduler.quiet_until_ns:
            scheduler.now_ns = until
        else:
            scheduler.spend(self._cost_ns)
        thread = scheduler.current
        if self.holder is None or scheduler.stopped:
            self.holder = thread
        elif not blocking:
            if self.holder.needs_waking and scheduler.on_idle:
                # The caller may spin, and then the host never falls idle by itself.
                scheduler.on_idle()
            return False
        else:
            self._waiters.append(thread)
            if thread.call is None:
                thread.driver_function, thread.driver_subject = "acquire", self
            scheduler.block(self)
            if self._handoff_ns:
                scheduler.spend(self._handoff_ns)
        return True

    def release(self) -> None:
        """Hand the lock to the thread that has waited longest."""
        scheduler = self._scheduler
        if scheduler.stopped:
            return
        if self.holder is not scheduler.current:
            raise RuntimeError(f"{scheduler.current} released {self}, which it does not hold")
        if self._waiters:
            self.holder = self._waiters.popleft()
            scheduler.wake(self.holder)
        else:
            self.holder = None

    __enter__ = acquire

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._waiters or self.holder is not self._scheduler.current:
            self.release()
        else:
            self.holder = None


class Gate(Lock):
    """Keeps threads from making the same thing on first use. While free, it changes no schedule."""

    __slots__ = ()

    def __init__(self, scheduler: Scheduler, name: str) -> None:
        super().__init__(scheduler, name, 0)

    def __enter__(self, blocking: bool = True) -> bool:
        if self.holder is not None:
            return self.acquire(blocking)
        self.holder = self._scheduler.current
        return True
