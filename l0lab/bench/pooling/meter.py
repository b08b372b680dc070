"""Charges what the host spends in UR to the commands that it was spent on.

Host time is the time inside enqueue, event, queue and context calls, less the time asleep on the
device and the wake-up after it. An enqueue is charged to its own command, a call on events to their
commands, and a call on a queue evenly to the commands that the queue took since the last such call.

A queue's first command pays for making it. The end of a queue or a context is charged to its
commands only once another queue is made. Until then it may be the program's teardown.

A wait for a lock is host time, even while its holder is asleep on the device.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from attrs import define, field

from adapter import Context, Event, PoolStrategy, Queue, Ur
from adapter.contract.records import Role
from adapter.ur.declaration import Function
from adapter.ur.functions import METHODS
from l0lab.bench.pooling.durations import BusyTime
from l0lab.bench.pooling.stock import Stock
from l0sim import Lock, Machine, Op, Thread

__tracebackhide__ = True
_EVENTS = (Event, Sequence[Event])


@define
class Cost:
    host_ns: float = 0
    lock_wait_ns: float = 0
    driver_calls: float = 0
    signals: float = 0
    """Appends that signal an event."""
    hits: float = 0
    """Those whose driver event had been used before."""
    causes: dict[str, float] = field(factory=dict)
    """The host time of each driver function, lock and atomic. The rest is the adapter's own."""
    enqueue_ns: float = 0
    """Of a command: the host time of the call that enqueued it."""
    demand: int = 0
    """Of a command: the peak demand for events up to it."""

    def add(self, other: "Cost", share: float = 1) -> None:
        self.host_ns += other.host_ns * share
        self.lock_wait_ns += other.lock_wait_ns * share
        self.driver_calls += other.driver_calls * share
        self.signals += other.signals * share
        self.hits += other.hits * share
        causes = self.causes
        for cause, ns in other.causes.items():
            causes[cause] = causes.get(cause, 0) + ns * share


class _End(NamedTuple):
    cost: Cost
    payers: list[Cost]


@define
class _Running:
    cost: Cost
    excused_ns: int = 0
    """The time in its present driver call that has another cause, or none."""


class Meter:
    """Give `attach` to a `Setup` as an observer. It adds no simulated time."""

    def __init__(self) -> None:
        self.commands: list[Cost] = []
        self.stock = Stock()
        self.busy = BusyTime()
        self._machines: list[Machine] = []
        self._running: dict[Thread, _Running] = {}
        self._commands_of: dict[Event, Cost | None] = {}
        self._unsettled: dict[Queue, list[Cost]] = {}
        self._settled: dict[Queue, list[Cost]] = {}
        self._advance: defaultdict[Queue, Cost] = defaultdict(Cost)
        """What a queue cost before its first command."""
        self._ends: dict[type, deque[_End]] = {Queue: deque(), Context: deque()}
        """Those that no queue has followed yet."""
        self._before_last_context = 0
        self._used: set[object] = set()
        self._arguments_set = 0
        """They count as calls of the next command, as some adapters set them only at its launch."""

    @property
    def teardown_ns(self) -> float:
        ends = (end.cost for kind in self._ends.values() for end in kind)
        return sum(cost.host_ns for cost in (*ends, *self._advance.values()))

    @property
    def threads(self) -> int:
        return 1 + sum(machine.scheduler.spawned for machine in self._machines)

    @property
    def ran_to_its_end(self) -> bool:
        return bool(self._machines) and self._machines[-1].ran_to_its_end

    def attach(self, machine: Machine, ur: Ur) -> None:
        self._machines.append(machine)
        self._scheduler = scheduler = machine.scheduler
        self._wake_ns = machine.profile.costs.host_wake_ns
        self.stock.attach(machine)
        self.busy.attach(machine)
        machine.hooks.calling.append(self._calling)
        machine.hooks.returned.append(self._returned)
        machine.hooks.held_up.append(self._held_up)
        machine.hooks.appended.append(self._appended)
        machine.hooks.destroying.append(self._used.discard)
        setattr(scheduler, "block", partial(self._block, scheduler.block))  # noqa: B010
        for name, function in METHODS.items():
            if function.makes is Context:
                setattr(ur, name, partial(self._create_context, getattr(ur, name)))
            elif (
                function.subject in (Queue, *_EVENTS)
                or function.makes in (Queue, Event)
                or (function.subject is Context and function.role is Role.RELEASE)
            ):
                setattr(ur, name, self._metered(function, getattr(ur, name)))

    def _create_context(self, method: Callable[..., Any], *args: Any, **options: Any) -> Any:
        context = method(*args, **options)
        if isinstance(strategy := getattr(context, "events", None), PoolStrategy):
            self.stock.watch(strategy)
        return context

    def _metered(self, function: Function, method: Callable[..., Any]) -> Callable[..., Any]:
        scheduler, running = self._scheduler, self._running

        def call(*args: Any, **options: Any) -> Any:
            thread = scheduler.current
            if thread in running:
                return method(*args, **options)
            subject = args[0] if args else next(iter(options.values()), None)
            payers = self._payers(function, subject)
            running[thread] = _Running(cost := Cost(-scheduler.now_ns))
            try:
                result = method(*args, **options)
            finally:
                del running[thread]
                cost.host_ns += scheduler.now_ns
                for payer in payers:
                    payer.add(cost, 1 / len(payers))
            command = payers[0] if function.enqueues else None
            if isinstance(result, Event) and result not in self._commands_of:
                self._commands_of[result] = command
                self.stock.hold(result)
            elif function.makes is Queue:
                self._open(result, cost)
            if command:
                command.enqueue_ns, command.demand = cost.host_ns, self.stock.peak_demand
            self.stock.call_has_ended()
            return result

        return call

    def _open(self, queue: Queue, cost: Cost) -> None:
        self._advance[queue].add(cost)
        for ends in self._ends.values():
            if ends:
                end = ends.popleft()
                for payer in end.payers or [self._advance[queue]]:
                    payer.add(end.cost, 1 / max(len(end.payers), 1))

    def _payers(self, function: Function, subject: Any) -> Sequence[Cost]:
        is_an_end = function.role is Role.RELEASE and getattr(subject, "held", 0) == 1
        if function.subject in _EVENTS:
            events = subject if isinstance(subject, list | tuple) else [subject]
            known = [self._commands_of.get(each) for each in events if isinstance(each, Event)]
            if is_an_end and subject in self._commands_of:
                del self._commands_of[subject]
                self.stock.let_go(subject)
            return [command for command in known if command is not None]
        if is_an_end and isinstance(subject, Context):
            self._ends[Context].append(
                end := _End(Cost(), self.commands[self._before_last_context :])
            )
            self._before_last_context = len(self.commands)
            return [end.cost]
        if not isinstance(subject, Queue):
            return ()
        if function.enqueues:
            self.commands.append(command := self._advance.pop(subject, None) or Cost())
            command.driver_calls += self._arguments_set
            self._arguments_set = 0
            self._unsettled.setdefault(subject, []).append(command)
            return [command]
        commands = self._commands_since_last_call(subject)
        if is_an_end:
            self._ends[Queue].append(end := _End(Cost(), commands))
            return [end.cost]
        return commands or [self._advance[subject]]

    def _commands_since_last_call(self, subject: Queue) -> list[Cost]:
        if commands := self._unsettled.pop(subject, None):
            # Polling a queue must not walk a long batch again each time.
            self._settled[subject] = commands[-1:]
            return commands
        return self._settled.get(subject, [])

    def _calling(self, function: str, arguments: tuple[object, ...]) -> None:
        if running := self._running.get(self._scheduler.current):
            running.cost.driver_calls += 1
            running.excused_ns = 0
        elif function == "zeKernelSetArgumentValue":
            self._arguments_set += 1

    def _returned(self, function: str, began_ns: int) -> None:
        if function[0] == "z" and (running := self._running.get(self._scheduler.current)):
            ns, causes = self._scheduler.now_ns - began_ns - running.excused_ns, running.cost.causes
            causes[function] = causes.get(function, 0) + ns

    def _held_up(self, name: str, began_ns: int, end_ns: int, waited: bool) -> None:
        if running := self._running.get(self._scheduler.current):
            cost, ns, name = running.cost, end_ns - began_ns, _of_any_queue(name)
            cost.causes[name] = cost.causes.get(name, 0) + ns
            cost.lock_wait_ns += ns * waited
            running.excused_ns += ns

    def _appended(self, op: Op) -> None:
        if op.signal_event is not None:
            if running := self._running.get(self._scheduler.current):
                running.cost.signals += 1
                running.cost.hits += op.signal_event in self._used
            self._used.add(op.signal_event)

    def _block(
        self, block: Callable[..., None], reason: object, deadline_ns: int | None = None
    ) -> None:
        scheduler = self._scheduler
        running, start_ns = self._running.get(scheduler.current), scheduler.now_ns
        if running is None or isinstance(reason, Lock):
            return block(reason, deadline_ns)
        asleep_ns = 0
        try:
            block(reason, deadline_ns)
            asleep_ns = self._wake_ns * (deadline_ns is None or scheduler.now_ns < deadline_ns)
        finally:
            asleep_ns += scheduler.now_ns - start_ns
            running.cost.host_ns -= asleep_ns
            running.excused_ns += asleep_ns


@cache
def _of_any_queue(lock: str) -> str:
    return re.sub(r"queue\[\d+\]", "a queue", lock)
