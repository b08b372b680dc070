"""Finds threads of another process that wait for each other inside UR, with no driver call."""

import ctypes
import time
from collections.abc import Mapping
from typing import NamedTuple

from l0sim.checks import rules
from l0sim.core.calls import Call
from l0sim.core.findings import Findings, Side
from l0sim.core.scheduler import Thread
from l0sim.native.backtraces import Backtrace
from l0sim.native.procfs import catches, tasks_of, turns_of, waits_for_a_lock
from l0sim.native.protocol import INTERRUPT

_TGKILL = 234
_LOADER = "libur_loader"


class _Look(NamedTuple):
    turns: dict[int, str]
    since_s: float


class Standstill:
    """Only a thread that is inside UR can hold one of its locks, so no other is waited for."""

    def __init__(self, pid: int, grace_s: float) -> None:
        self.stacks: dict[int, Backtrace] = {}
        """What the threads that were asked have answered, by their ids."""
        self._pid = pid
        self._grace_s = grace_s
        self._look: _Look | None = None

    def suspects(self, threads: Mapping[int, Thread]) -> list[int]:
        """Return the threads that have not moved for the grace period, if no other can free them.

        `threads` are those that have called the driver, by their ids.
        """
        tasks = {int(task.name): task for task in tasks_of(self._pid)}
        in_ur = [number for number in tasks if number in threads and threads[number].call]
        # Where UR's calls are not seen, any thread may be in one.
        watched = {number: tasks[number] for number in in_ur or tasks}
        if not watched or not all(map(waits_for_a_lock, watched.values())):
            self._look = None
            return []
        turns = {number: turns_of(task) for number, task in watched.items()}
        if self._look is None or self._look.turns != turns:
            self._look = _Look(turns, time.monotonic())
        elif time.monotonic() - self._look.since_s >= self._grace_s:
            return list(watched)
        return []

    def ask_for_stacks(self, suspects: list[int]) -> None:
        self.stacks.clear()
        for number in suspects if catches(self._pid, INTERRUPT) else ():
            ctypes.CDLL(None).syscall(_TGKILL, self._pid, number, INTERRUPT)

    def report(self, suspects: list[int], threads: Mapping[int, Thread], found: Findings) -> bool:
        """Record a deadlock, unless the stacks show that the program's own code is waiting."""
        sides = []
        for number in suspects:
            thread, stack = threads.get(number), self.stacks.get(number)
            call = thread.call if thread else None
            if (
                stack
                and stack.ends_in_ur
                and any(s.module.startswith(_LOADER) for s in stack.sites)
            ):
                call = Call(call.function if call else "a UR call", None, stack, within=stack)
            elif call is None:
                continue
            elif stack:
                return False
            name = thread or "Another thread"
            sentence = f"{name} waits for a lock inside {call.function} ({call.location})."
            sides.append(Side("waiting", call, sentence=sentence))
        if sides:
            found.add(
                rules.HOST_DEADLOCK,
                sides[0].call,
                f"{sides[0].call.function} can never return",
                *sides,
                f"No thread inside UR moved in {self._grace_s:g} s of real time.",
                blame="adapter",
            )
        return bool(sides)
