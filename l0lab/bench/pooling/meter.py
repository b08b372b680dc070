"""Charges what the host spends in UR to the commands that it was spent on.

Host time is the time inside enqueue, event and queue calls, less the time asleep on the device and
the wake-up after it. An enqueue is charged to its own command, a call on events to their commands,
and a call on a queue evenly to the commands that the queue took since the last such call.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any

from attrs import define

from adapter import Event, Queue, Ur
from adapter.contract.records import Role
from adapter.ur.declaration import Function
from adapter.ur.functions import METHODS
from l0sim import Lock, Machine, Op, Thread, ZeEvent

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

    def add(self, other: "Cost", share: float) -> None:
        self.host_ns += other.host_ns * share
        self.lock_wait_ns += other.lock_wait_ns * share
        self.driver_calls += other.driver_calls * share
        self.signals += other.signals * share
        self.hits += other.hits * share


class Meter:
    """Give `attach` to a `Setup` as an observer. It adds no simulated time."""

    def __init__(self) -> None:
        self.commands: list[Cost] = []
        self.peak_needed = 0
        """The most distinct events that the program held at once."""
        self.pools_needed = 0
        """The fewest pools of the adapter's size that those would fit in."""
        self._running: dict[Thread, Cost] = {}
        self._held: dict[Event, tuple[Cost | None, tuple[Hashable, int] | None]] = {}
        self._held_by_pool_kind: Counter[tuple[Hashable, int]] = Counter()
        self._unsettled: dict[Queue, list[Cost]] = {}
        self._settled: dict[Queue, list[Cost]] = {}
        self._advance: defaultdict[Queue, Cost] = defaultdict(Cost)
        """What a queue cost before its first command."""
        self._used: set[object] = set()

    def attach(self, machine: Machine, ur: Ur) -> None:
        self._scheduler = scheduler = machine.scheduler
        self._wake_ns = machine.profile.costs.host_wake_ns
        machine.hooks.calling.append(self._calling)
        machine.hooks.appended.append(self._appended)
        machine.hooks.destroying.append(self._used.discard)
        setattr(scheduler, "block", partial(self._block, scheduler.block))  # noqa: B010
        for name, function in METHODS.items():
            if function.subject in (Queue, *_EVENTS) or function.makes in (Queue, Event):
                setattr(ur, name, self._metered(function, getattr(ur, name)))

    def _metered(self, function: Function, method: Callable[..., Any]) -> Callable[..., Any]:
        scheduler, running = self._scheduler, self._running

        def call(*args: Any, **options: Any) -> Any:
            thread = scheduler.current
            if thread in running:
                return method(*args, **options)
            subject = args[0] if args else next(iter(options.values()), None)
            payers = self._payers(function, subject)
            running[thread] = cost = Cost(-scheduler.now_ns)
            try:
                result = method(*args, **options)
            finally:
                del running[thread]
                cost.host_ns += scheduler.now_ns
                for payer in payers:
                    payer.add(cost, 1 / len(payers))
            if isinstance(result, Event) and result not in self._held:
                self._hold(result, payers[0] if function.enqueues else None)
            elif function.makes is Queue:
                self._advance[result].add(cost, 1)
            return result

        return call

    def _payers(self, function: Function, subject: Any) -> Sequence[Cost]:
        if function.subject in _EVENTS:
            events = subject if isinstance(subject, list | tuple) else [subject]
            known = [self._held[e][0] for e in events if isinstance(e, Event) and e in self._held]
            if function.role is Role.RELEASE and known and subject.held == 1:
                self._let_go(subject)
            return [command for command in known if command is not None]
        if not isinstance(subject, Queue):
            return ()
        if function.enqueues:
            self.commands.append(command := self._advance.pop(subject, None) or Cost())
            self._unsettled.setdefault(subject, []).append(command)
            return [command]
        if commands := self._unsettled.pop(subject, None):
            # Polling a queue must not walk a long batch again each time.
            self._settled[subject] = commands[-1:]
            return commands
        return self._settled.get(subject) or [self._advance[subject]]

    def _hold(self, event: Event, command: Cost | None) -> None:
        native: ZeEvent | None = getattr(event, "ze", None)
        kind = (native.pool.event_kind, native.pool.count) if native and native.pool else None
        self._held[event] = command, kind
        self.peak_needed = max(self.peak_needed, len(self._held))
        if kind is not None:
            self._held_by_pool_kind[kind] += 1
            pools = sum(math.ceil(n / size) for (_, size), n in self._held_by_pool_kind.items())
            self.pools_needed = max(self.pools_needed, pools)

    def _let_go(self, event: Event) -> None:
        _, kind = self._held.pop(event)
        if kind is not None:
            self._held_by_pool_kind[kind] -= 1

    def _calling(self, function: str, arguments: tuple[object, ...]) -> None:
        if cost := self._running.get(self._scheduler.current):
            cost.driver_calls += 1

    def _appended(self, op: Op) -> None:
        if op.signal_event is not None:
            if cost := self._running.get(self._scheduler.current):
                cost.signals += 1
                cost.hits += op.signal_event in self._used
            self._used.add(op.signal_event)

    def _block(
        self, block: Callable[..., None], reason: object, deadline_ns: int | None = None
    ) -> None:
        scheduler = self._scheduler
        cost, start_ns = self._running.get(scheduler.current), scheduler.now_ns
        try:
            block(reason, deadline_ns)
        finally:
            asleep_ns = scheduler.now_ns - start_ns
            if cost is not None and isinstance(reason, Lock):
                cost.lock_wait_ns += asleep_ns
            elif cost is not None:
                cost.host_ns -= asleep_ns
        woken = deadline_ns is None or scheduler.now_ns < deadline_ns
        if cost is not None and woken and not isinstance(reason, Lock):
            cost.host_ns -= self._wake_ns
