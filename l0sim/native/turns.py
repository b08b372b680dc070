"""The threads of a program take turns, in an order that the schedule chooses.

A thread stops as it starts, at each call, before a host task, inside a wait, and at the end of a
call during which another had a turn. Once no thread is running, one of those that have stopped goes
on, or else the device does until a thread that waits for it wakes. So only one runs at a time,
unless it wakes another, and threads are made in the same order in every run. That names them.

Real time still decides who gets a lock between two calls, when a timed wait ends, and when a new
process makes its first call.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial

from l0sim.core.choices import MOST_TURNS
from l0sim.device.commands import Command
from l0sim.machine import Machine
from l0sim.native import protocol
from l0sim.native.links import Link
from l0sim.native.lull import Lull, Who, threads_of
from l0sim.native.traffic import Desk, Step, is_a_blocking_wait, is_in_a_ur_wait
from l0sim.spec.types import ZeResult

_RUNNING_S, _SLEEPING_S = 0.5, 2.0
_MOST_THREADS = 512
_MOST_PASSED_OVER, _FAILED_POLL, _TURNS_OWED = 1000, 25, 100
"""The others may be polling for a thread that has stood by for so many turns, so it gets some."""
_IDS = 2**22
"""Linux counts threads up, and starts again before this."""
_RAN_ON = "the order of threads' calls where one computed or slept for long, left to chance"
_TOO_MANY = f"the order of threads' calls where there were over {_MOST_THREADS}, left to chance"


class Turns:
    gates = f"{protocol.THREAD_GATE},{protocol.TASK_GATE}"

    def __init__(self, machine: Machine, desk: Desk) -> None:
        self._machine = machine
        self._desk = desk
        self._lull = Lull(_RUNNING_S, _SLEEPING_S, partial(machine.sight.miss, _RAN_ON))
        self._stopped: dict[Who, Callable[[], None]] = {}
        """What lets each go on."""
        self._at_gates: set[Who] = set()
        self._exiting: set[Who] = set()
        """These go last, as a host task that is left over would meet a runtime half taken down."""
        self._outside_ur_waits: set[Link] = set()
        self._pids: set[int] = set()
        self._current = Who(0, 0)
        self._awaited: Link | None = None
        """The call that the device goes on for."""
        self._passed_over: Counter[Who] = Counter()
        self._owed = 0
        self._is_midway = False
        """Whether the last to go has stopped at a call, and not inside a wait or at a gate."""
        self._is_settled = self._is_running = self._has_polled = self._has_given_up = False
        machine.hooks.ending.append(self._open_gates_for_a_host_function)

    def arrive(self, link: Link) -> None:
        self._is_midway |= link.who == self._current
        if not is_in_a_ur_wait(link):
            self._outside_ur_waits.add(link)
        self._stop(link, partial(self._desk.admit, link))

    def leave(self, link: Link, result: int) -> None:
        scheduler = self._desk.scheduler
        enters_a_wait = link in self._outside_ur_waits and is_in_a_ur_wait(link)
        self._outside_ur_waits.discard(link)
        stops = enters_a_wait or is_a_blocking_wait(link) or link.who != self._current
        if stops and not self._has_given_up:
            self._stop(link, partial(scheduler.wake, scheduler.current))
            scheduler.block(self)
        self._has_polled = result == ZeResult.NOT_READY
        self._awaited, self._is_settled, self._is_running = None, False, True

    def lets_straight_in(self, link: Link) -> bool:
        return False

    def hear(self, link: Link, news: int) -> None:
        if news == protocol.EXIT_STARTS:
            self._exiting.add(link.who)
        if news in (protocol.THREAD_STARTS, protocol.HOST_TASK_STARTS, protocol.EXIT_STARTS):
            self._at_gates.add(link.who)
            self._stop(link, partial(self._desk.dismiss, link))
        else:
            self._desk.dismiss(link)

    def forget(self, pid: int) -> None:
        self._pids.discard(pid)

    def next_step(self) -> Step | None:
        desk = self._desk
        if self._has_given_up or not (self._stopped or desk.in_call):
            return None
        if not self._is_settled and not self._settle():
            return Step.LOOK_AGAIN
        if not self._stopped:
            return None
        waiting = {link.who: link for link in desk.in_call if link.who not in self._stopped}
        while True:
            if self._awaited in waiting.values():
                if step := desk.run_device():
                    return step
                waiting = {}
            self._current = who = self._choose([*waiting])
            self._awaited = waiting.get(who)
            if self._awaited is None:
                self._let_go(who)
                return Step.LOOK_AGAIN

    def _stop(self, link: Link, go_on: Callable[[], None]) -> None:
        who = link.who
        # The second is from a signal handler, and the thread is not really where it seems to be.
        if self._has_given_up or who in self._stopped:
            go_on()
            return
        self._pids.add(link.who.pid)
        self._stopped[who] = go_on
        self._lull.restart(who)
        self._is_settled = False
        self._is_running &= who != self._current

    def _let_go(self, who: Who) -> None:
        self._is_midway = False
        if who in self._at_gates:
            self._at_gates.remove(who)
            self._exiting.discard(who)
            self._is_settled, self._is_running = False, True
        self._stopped.pop(who)()

    def _settle(self) -> bool:
        is_running, self._is_running = self._is_running, False
        if is_running and self._desk.pause():
            return False
        if not self._desk.is_still(self._lull, self._threads_outside):
            return False
        self._lull.restart_all(only_the_blocked=True)
        self._is_settled = not self._has_given_up
        return self._is_settled

    def _give_up(self) -> None:
        self._has_given_up = True
        self._machine.sight.miss(_TOO_MANY)
        for who in list(self._stopped):
            self._let_go(who)

    def _threads_outside(self) -> list[Who]:
        threads = {pid: threads_of(pid) for pid in self._pids}
        self._pids = {pid for pid in threads if threads[pid]}
        if sum(map(len, threads.values())) > _MOST_THREADS:
            self._give_up()
            return []
        inside = {*self._stopped, *(link.who for link in self._desk.in_call)}
        return [who for each in threads.values() for who in each if who not in inside]

    def _choose(self, waiting: list[Who]) -> Who:
        """The ordinary choice is the thread that had the last turn, or the next made after it."""
        start, passed_over = self._current.thread_id or self._desk.first_pid, self._passed_over

        def place(who: Who) -> int:
            return (who.thread_id - start) % _IDS

        everyone = [*sorted(self._stopped, key=place), *sorted(waiting, key=place)]
        self._owed = max(self._owed - 1, 0) if self._current in everyone else 0
        if len(everyone) == 1:
            who = everyone[0]
        elif self._owed:
            who = self._current
        elif passed_over[who := max(everyone, key=passed_over.__getitem__)] >= _MOST_PASSED_OVER:
            self._owed = _TURNS_OWED
        else:
            options = [who for who in everyone if who not in self._exiting] or everyone
            choose = self._machine.scheduler.schedule.next_thread
            who = options[choose(options[:MOST_TURNS], self._is_midway) if len(options) > 1 else 0]
        for other in everyone:
            passed_over[other] += _FAILED_POLL if self._has_polled else 1
        del passed_over[who]
        return who

    def _open_gates_for_a_host_function(self, command: Command) -> None:
        """It may wait for another thread that makes no call, and nobody is answered meanwhile."""
        if command.op.on_host:
            for who in [*self._at_gates]:
                self._let_go(who)
