"""Whether a program that waits in vain may yet get on by itself, as `/proc` shows it."""

import time
from collections.abc import Callable, Iterable

from l0sim.native.procfs import Task, cpu_s, wakes_by_itself

NAPS = 6
"""How many grace periods a thread gets that sleeps, or waits for input."""
_BUSY_SHARE = 0.05


class Vigil:
    """Gives threads a grace period, several if one sleeps, and no end while one computes."""

    def __init__(self, grace_s: float, tasks: Callable[[], Iterable[Task]]) -> None:
        self._grace_s = grace_s
        self._tasks = tasks
        self._used_s = {task: cpu_s(task) for task in tasks()}
        self._due = time.monotonic() + grace_s
        self._naps = 0
        self._is_over = not self._used_s
        self.had_threads = bool(self._used_s)

    @property
    def left_s(self) -> float:
        """The time until it looks again."""
        return max(self._due - time.monotonic(), 0)

    def is_over(self) -> bool:
        if self._is_over or self.left_s:
            return self._is_over
        before, self._used_s = self._used_s, {task: cpu_s(task) for task in self._tasks()}
        used_s = sum(now - before.get(task, 0) for task, now in self._used_s.items())
        computes = used_s > _BUSY_SHARE * self._grace_s > 0
        self._naps = 0 if computes else self._naps + 1
        may_wake = self._naps < NAPS and any(map(wakes_by_itself, self._used_s))
        self._is_over = not (computes or may_wake)
        self._due = time.monotonic() + self._grace_s
        return self._is_over
