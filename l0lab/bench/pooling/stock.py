"""Counts the driver's events and pools as a run goes, and says who holds the events."""

import math
from collections import Counter
from collections.abc import Hashable

from attrs import define

from adapter import Event, EventKey, PooledEvent, PoolStrategy
from l0sim import Command, Machine, Op, ZeEvent, ZeEventPool

HOLDERS = {
    "program": "the program",
    "in_flight": "the adapter for commands in flight",
    "awaiting_cleanup": "the adapter for commands that have ended",
    "reserved": "the adapter in reserve",
    "strategy": "the strategy",
}


@define
class _State:
    is_lent: bool = False
    is_the_programs: bool = False
    signaller: Op | None = None
    has_ended: bool = False

    @property
    def holder(self) -> str:
        if self.is_the_programs:
            return "program"
        if not self.is_lent:
            return "strategy"
        if self.signaller:
            return "in_flight"
        return "awaiting_cleanup" if self.has_ended else "reserved"


class Stock:
    def __init__(self) -> None:
        self.peak_needed = 0
        """The most distinct events that the program held at once."""
        self.pools_needed = 0
        """The fewest pools of the adapter's size that those would fit in."""
        self.peak_demand = 0
        """The most events that the program or the adapter had of the strategy at once."""
        self.peak_pool_bytes = 0
        self.held_at_peak: dict[str, int] = {}
        """By `HOLDERS`, when the most driver events were alive."""
        self.sees_a_strategy = False
        self._peak_events = 0

    def attach(self, machine: Machine) -> None:
        self._bytes_of = machine.profile.driver.event_pool_bytes
        self._pool_bytes = self._lent = 0
        self._states: dict[ZeEvent, _State] = {}
        self._holders = Counter(dict.fromkeys(HOLDERS, 0))
        self._held: dict[Event, tuple[ZeEvent | None, tuple[Hashable, int] | None]] = {}
        self._held_by_pool_kind: Counter[tuple[Hashable, int]] = Counter()
        machine.hooks.created.append(self._created)
        machine.hooks.destroying.append(self._destroying)
        machine.hooks.appended.append(self._appended)
        machine.hooks.ending.append(self._ending)

    def watch(self, strategy: PoolStrategy) -> None:
        self.sees_a_strategy = True
        acquire, release = strategy.acquire, strategy.release

        def lend(key: EventKey, queue: object) -> PooledEvent:
            event = acquire(key, queue)
            self._lent += 1
            self.peak_demand = max(self.peak_demand, self._lent)
            self._change(event.ze, is_lent=True, has_ended=False)
            return event

        def take_back(event: PooledEvent, queue: object, internal: bool) -> None:
            self._lent -= 1
            self._change(event.ze, is_lent=False)
            release(event, queue, internal)

        vars(strategy).update(acquire=lend, release=take_back)

    def hold(self, event: Event) -> None:
        native: ZeEvent | None = getattr(event, "ze", None)
        kind = (native.pool.event_kind, native.pool.count) if native and native.pool else None
        self._held[event] = native, kind
        self._change(native, is_the_programs=True)
        self.peak_needed = max(self.peak_needed, len(self._held))
        self.peak_demand = max(self.peak_demand, self.peak_needed)
        if kind is not None:
            self._held_by_pool_kind[kind] += 1
            by_kind: Counter[Hashable] = Counter()
            largest: dict[Hashable, int] = {}
            for (each, size), held in self._held_by_pool_kind.items():
                by_kind[each] += held
                largest[each] = max(size, largest.get(each, 0))
            pools = sum(math.ceil(held / largest[each]) for each, held in by_kind.items())
            self.pools_needed = max(self.pools_needed, pools)

    def let_go(self, event: Event) -> None:
        native, kind = self._held.pop(event)
        self._change(native, is_the_programs=False)
        if kind is not None:
            self._held_by_pool_kind[kind] -= 1

    def call_has_ended(self) -> None:
        """Of all moments with that many events, the one with the fewest idle tells the most."""
        has_fewer_idle = self._holders["strategy"] < self.held_at_peak.get("strategy", 0)
        if has_fewer_idle and len(self._states) == self._peak_events:
            self.held_at_peak = dict(self._holders)

    def _created(self, handle: object) -> None:
        if isinstance(handle, ZeEventPool):
            self._pool_bytes += self._bytes_of(handle.count)
            self.peak_pool_bytes = max(self.peak_pool_bytes, self._pool_bytes)
        elif isinstance(handle, ZeEvent):
            state = self._states[handle] = _State()
            self._holders[state.holder] += 1
            if len(self._states) > self._peak_events:
                self._peak_events = len(self._states)
                self.held_at_peak = dict(self._holders)

    def _destroying(self, handle: object) -> None:
        if isinstance(handle, ZeEventPool):
            self._pool_bytes -= self._bytes_of(handle.count)
        elif isinstance(handle, ZeEvent) and (state := self._states.pop(handle, None)):
            self._holders[state.holder] -= 1

    def _appended(self, op: Op) -> None:
        self._change(op.signal_event, signaller=op)

    def _ending(self, command: Command) -> None:
        event = command.op.signal_event
        if event in self._states and self._states[event].signaller is command.op:
            self._change(event, signaller=None, has_ended=True)

    def _change(self, event: ZeEvent | None, **changes: object) -> None:
        if event is not None and (state := self._states.get(event)):
            self._holders[state.holder] -= 1
            for attribute, value in changes.items():
                setattr(state, attribute, value)
            self._holders[state.holder] += 1
