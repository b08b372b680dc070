"""Which thread of a program goes first under a schedule that does not choose that.

Calls are served as they come. But the host is one observer, so a wait by one thread hides a race
of another's, and real time must not decide whether it does. SYCL runs host tasks on threads of its
own, here called helpers. Two rules put each wait off for as long as is safe:

1. A helper starts no task and sees no work until the program's threads have blocked, or wait.
2. A thread of the program sees no work, and does not exit, until the helpers have run all the
   tasks that they can.

`Neighbours` does the like among the program's own threads. Each only delays a thread, as an
operating system may, so no run is made that could not happen.

The second rule has a price: what the tasks waited for then counts as seen by the program, which may
hide a later early read of that.
"""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from l0sim.core.sight import Watch
from l0sim.device.commands import Command, Flag
from l0sim.machine import Machine
from l0sim.native import protocol
from l0sim.native.links import Link
from l0sim.native.lull import Lull, Who
from l0sim.native.neighbours import Neighbours
from l0sim.native.traffic import Desk, Step

_PROGRAM_S = 0.5, 2.0
_HOST_TASK_S = 2.0, 2.0
"""For each rule, how long a thread is waited for that computes, and one that sleeps."""
_ANSWERS_BETWEEN_LOOKS = 16
_MOST_BEHIND = 16
"""How many copies and kernels a helper may lag. dpnp frees its temporaries in host tasks."""
_PROGRAM_RAN_ON = (
    "races that a host task hid by going first, as the program ran long without a wait"
)
_TASK_RAN_ON = "races of a host task that ran for so long that the program's wait was let through"


class _Held(NamedTuple):
    release: Callable[[], None]
    about_to_see: Sequence[Command] = ()


class Precedence:
    def __init__(self, machine: Machine, desk: Desk) -> None:
        self.gates = protocol.TASK_GATE * (Watch.HOST in machine.sight.watched)
        self._machine = machine
        self._desk = desk
        self._helpers: set[Who] = set()
        self._with_own_tasks: set[int] = set()
        """The processes whose host tasks do more than to clean up."""
        self._held_helpers: deque[_Held] = deque()
        self._held_waits: list[_Held] = []
        self._latest_work: deque[int] = deque([0], _MOST_BEHIND)
        self._program = Lull(*_PROGRAM_S, partial(machine.sight.miss, _PROGRAM_RAN_ON))
        self._tasks = Lull(*_HOST_TASK_S, partial(machine.sight.miss, _TASK_RAN_ON))
        self._neighbours = Neighbours(desk, self._helpers)
        self._callers: Counter[int] = Counter()
        self._answers = 0
        self._has_answered = self._holds_a_helper = False
        machine.hooks.seeing.append(self._hold_a_wait)

    def arrive(self, link: Link) -> None:
        who = link.who
        if who in self._helpers:
            if self._held_waits or (self._held_helpers and self._with_own_tasks):
                self._tasks.charge_a_call(who)
        else:
            self._neighbours.arrive(link)
            if self._holds_a_helper:
                self._program.charge_a_call(who)
            if link.thread is None:
                self._callers[link.who.pid] += 1
                if self._callers[link.who.pid] > 1:
                    self._machine.scheduler.schedule.leave_turns_to_chance()
        self._desk.admit(link)

    def leave(self, link: Link, result: int) -> None:
        self._neighbours.leave(link)
        self._has_answered = self._holds_a_helper and link.who not in self._helpers
        self._answers += self._has_answered

    def lets_straight_in(self, link: Link) -> bool:
        if self._held_waits or self._neighbours.held:
            return False
        if not self._holds_a_helper:
            return not (self._desk.in_call or self._held_helpers)
        if not (self._has_answered and self._answers % _ANSWERS_BETWEEN_LOOKS):
            return False
        self._program.charge_a_call(link.who)
        return True

    def hear(self, link: Link, news: int) -> None:
        if news == protocol.HOST_TASK_STARTS and link.who in self._helpers:
            self._held_helpers.append(_Held(partial(self._desk.dismiss, link)))
            return
        if news == protocol.EXIT_STARTS and link.who not in self._helpers:
            self._held_waits.append(_Held(partial(self._desk.dismiss, link)))
            return
        if news == protocol.HAS_OWN_HOST_TASKS:
            self._with_own_tasks.add(link.who.pid)
        elif news == protocol.RUNS_HOST_TASKS:
            if self._note_work not in (listeners := self._machine.hooks.submitted):
                listeners.append(self._note_work)
            self._helpers.add(link.who)
        self._desk.dismiss(link)

    def forget(self, pid: int) -> None:
        self._helpers -= {who for who in self._helpers if who.pid == pid}
        self._holds_a_helper = False
        del self._callers[pid]
        self._with_own_tasks.discard(pid)

    def next_step(self) -> Step | None:
        if self._has_answered:
            # That thread is running, and most often makes its next call at once.
            self._has_answered = False
            if self._answers % _ANSWERS_BETWEEN_LOOKS and self._desk.pause():
                return Step.LOOK_AGAIN
        if self._held_waits:
            return self._run_host_tasks()
        if step := self._neighbours.next_step():
            return step
        if not self._helpers and not self._held_helpers:
            return None
        in_call = self._desk.in_call
        helpers = [link for link in in_call if link.who in self._helpers]
        program_waits = len(in_call) > len(helpers)
        if self._holds_a_helper != bool(helpers or self._held_helpers):
            self._holds_a_helper = not self._holds_a_helper
            self._program.restart_all()
        return self._hold_helpers(helpers, program_waits) if self._holds_a_helper else None

    def _note_work(self, command: Command) -> None:
        if command.op.is_work:
            self._latest_work.append(command.issued_at)

    def _is_worth_hiding(self, commands: Sequence[Command]) -> bool:
        oldest = self._latest_work[0]
        return any(not command.seen and command.issued_at >= oldest for command in commands)

    def _hold_a_wait(self, commands: Sequence[Command]) -> None:
        scheduler = self._desk.scheduler
        thread = scheduler.current
        link = next((link for link in self._desk.in_call if link.thread is thread), None)
        if link is None:
            return
        if link.who not in self._helpers:
            self._neighbours.hold_a_wait(link, commands)
        if not self._helpers or all(command.seen for command in commands):
            return
        held = _Held(partial(scheduler.wake, thread), commands)
        if link.who in self._helpers:
            self._held_helpers.append(held)
        elif link.who.pid in self._with_own_tasks:
            self._held_waits.append(held)
        else:
            return
        scheduler.block(self)

    def _hold_helpers(self, waiting: list[Link], program_waits: bool) -> Step | None:
        """The first rule."""
        desk, held = self._desk, self._held_helpers
        for each in held:
            if each.about_to_see and not self._is_worth_hiding(each.about_to_see):
                return self._release(each)
        flags = (link.thread.waiting_for for link in waiting if link.thread)
        lags = any(
            isinstance(flag, Flag) and flag.setters and not self._is_worth_hiding([*flag.setters])
            for flag in flags
        )
        if (program_waits or lags) and (step := desk.run_device()):
            return step
        # One that polls may always have a call on its way, so it is not enough to pass it over.
        has_run_out = any(map(self._program.is_overdue, self._callers_with_helpers()))
        if not (has_run_out or desk.is_still(self._program, self._callers_outside)):
            return Step.LOOK_AGAIN
        if not held:
            return None
        if self._with_own_tasks and (step := self._let_tasks_run()):
            return step
        self._tasks.restart_all()
        return self._release(held[0])

    def _release(self, held: _Held) -> Step:
        self._held_helpers.remove(held)
        self._program.restart_all()
        held.release()
        return Step.LOOK_AGAIN

    def _run_host_tasks(self) -> Step:
        """The second rule."""
        desk = self._desk
        if not any(map(self._tasks.is_overdue, self._helpers)):
            if step := self._let_tasks_run():
                return step
            if self._held_helpers:
                return self._release(self._held_helpers[0])
            waits = any(link.who in self._helpers for link in desk.in_call)
            if waits and (step := desk.run_device()):
                return step
        self._tasks.restart_all()
        while self._held_waits:
            self._held_waits.pop(0).release()
        return Step.LOOK_AGAIN

    def _let_tasks_run(self) -> Step | None:
        """A pool may have several helpers, and one's wait would hide a race of another's task."""
        for held in self._held_helpers:
            if not held.about_to_see:
                return self._release(held)
        inside = {link.who for link in self._desk.in_call}
        has_run_out = any(map(self._tasks.is_overdue, self._helpers))
        if has_run_out or self._desk.is_still(self._tasks, lambda: self._helpers - inside):
            return None
        return Step.LOOK_AGAIN

    def _callers_with_helpers(self) -> list[Who]:
        helpers = self._helpers
        clients = filter(None, map(self._desk.clients.get, {who.pid for who in helpers}))
        callers = (Who(client.pid, number) for client in clients for number in client.threads)
        return [who for who in callers if who not in helpers]

    def _callers_outside(self) -> list[Who]:
        inside = {link.who for link in self._desk.in_call}
        return [who for who in self._callers_with_helpers() if who not in inside]
