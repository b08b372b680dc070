"""Makes the waits of a program's threads overlap, whatever their timing in real time.

A thread whose wait has succeeded stays in it until the others have blocked, or have come to a wait
of UR's. So what they submit meanwhile is not ordered by it. It then leaves UR before they enter,
which shows an adapter that takes their new work for done.
"""

import os
from collections import deque
from collections.abc import Collection, Sequence
from contextlib import suppress
from enum import Enum, auto

from l0sim.core.scheduler import Thread
from l0sim.device.commands import Command
from l0sim.native.links import Link
from l0sim.native.lull import Lull, Who, threads_of
from l0sim.native.traffic import Desk, Step, is_a_blocking_wait, is_in_a_ur_wait

_RUNNING_S = 0.05
_MOST_THREADS = 32
_MOST_HOLDS = 200
"""Threads that take turns do not compute side by side, so a long run is left alone in the end."""


class _Stop(Enum):
    ENTERING_UR = auto()
    SEEING = auto()
    LEAVING_UR = auto()


class Neighbours:
    def __init__(self, desk: Desk, helpers: Collection[Who]) -> None:
        """`helpers` are the threads that are not the program's own."""
        self._desk = desk
        self._helpers = helpers
        self._lull = Lull(_RUNNING_S, 0)
        self.held: deque[tuple[_Stop, Thread]] = deque()
        self._holds_left = _MOST_HOLDS
        self._in_ur_waits: set[Link] = set()
        self._bystanders: set[Who] = set()
        """Threads that were given their time. They count again once they have made a call."""
        self._alone_among: dict[int, int] = {}
        """How many threads each process had when the one in a call last had no neighbour."""

    def arrive(self, link: Link) -> None:
        if self.held:
            self._lull.charge_a_call(link.who)
        if link.thread is None:
            self._alone_among.clear()

    def leave(self, link: Link) -> None:
        if is_in_a_ur_wait(link):
            if link not in self._in_ur_waits:
                self._in_ur_waits.add(link)
                self._hold_behind(_Stop.SEEING, _Stop.ENTERING_UR, link)
        elif link in self._in_ur_waits:
            self._in_ur_waits.remove(link)
            self._hold_behind(_Stop.ENTERING_UR, _Stop.LEAVING_UR, link)

    def hold_a_wait(self, link: Link, commands: Sequence[Command]) -> None:
        is_query = not is_a_blocking_wait(link)
        if not self._holds_left or (is_query and all(command.seen for command in commands)):
            return
        count = 0
        with suppress(OSError):
            count = os.stat(f"/proc/{link.who.pid}/task").st_nlink
        if self._alone_among.get(link.who.pid) == count:
            return
        if len(neighbours := self._threads_of(link.who.pid)) > 1:
            self._holds_left -= 1
            self._hold(_Stop.SEEING)
        elif neighbours:
            self._alone_among[link.who.pid] = count

    def next_step(self) -> Step | None:
        if not self.held:
            return None
        outside = self._outside()
        # One that polls may always have a call on its way, so it is not enough to pass it over.
        has_run_out = any(map(self._lull.is_overdue, outside))
        if has_run_out or self._desk.is_still(self._lull, self._outside):
            self._bystanders.update(outside)
            self._lull.restart_all()
            self._desk.scheduler.wake(self.held.popleft()[1])
        return Step.LOOK_AGAIN

    def _hold_behind(self, other: _Stop, stop: _Stop, link: Link) -> None:
        if any(each is other for each, _ in self.held) and link.who not in self._helpers:
            self._hold(stop)

    def _hold(self, stop: _Stop) -> None:
        self.held.append((stop, self._desk.scheduler.current))
        self._desk.scheduler.block(self)

    def _outside(self) -> list[Who]:
        inside = {link.who for link in self._desk.in_call}
        pids = {who.pid for who in inside}
        return [who for pid in pids for who in self._threads_of(pid) if who not in inside]

    def _threads_of(self, pid: int) -> list[Who]:
        """Return those that have made a call, or are new."""
        callers = client.threads if (client := self._desk.clients.get(pid)) else {}
        return [
            who
            for who in (threads_of(pid) if len(callers) <= _MOST_THREADS else ())
            if who not in self._helpers
            and (who.thread_id in callers or who not in self._bystanders)
        ]
