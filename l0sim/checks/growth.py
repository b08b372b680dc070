"""Driver objects that keep growing while the program holds no more than before.

A count alone cannot tell a leak from the real adapter's habit of cleaning up only every 1,000
events. So there are two tests:

- *Surplus* is quick. It looks for new objects being made, time after time, while a rising stock
  of identical ones lies spare. An event is spare once a blocking wait on its own list has covered
  it and all before it, which is when an adapter has every means to recycle it. So is one whose
  last signal was in a regular list that has been destroyed, with nothing left to run.
- *Excess* catches the rest. It looks for more objects than the program's handles, its work in
  flight and lazy cleanup can account for.

An adapter may lend each queue a set of events, as v2 does. What is spare in one set is of no use
to another, so such events are judged list by list, when a list first signals one.

Events that one call makes are a burst, and one decision. It is judged by what was there before it.

What a program makes through the driver itself, beside an adapter, it holds. That is no growth.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable

from attrs import define, field

from l0sim.checks import rules
from l0sim.core.calls import Call
from l0sim.core.findings import Findings
from l0sim.core.scheduler import Scheduler, Thread
from l0sim.device.commands import Command, Op, Stream
from l0sim.device.hooks import Hooks
from l0sim.device.objects import (
    CommandList,
    CommandQueue,
    Event,
    EventKind,
    EventPool,
    ExecutableGraph,
    Fence,
    Handle,
)
from l0sim.device.ordering import Order
from l0sim.device.registry import Registry

_RISES = 8
_SPARE_EVENTS = 100
_SPARE_POOLS = 8
_OBJECTS_PER_QUEUE = 128  # Above ten lists for each of PVC's nine engines.
_LISTS_PER_RECORDING = 3
_EVENTS_PER_BATCH = 64
_COUNTED = (Event, EventPool, CommandList, CommandQueue, Fence)


@define
class Holdings:
    """What the program holds of the layer above the driver. That layer keeps it current."""

    events: int = 0
    queues: int = 0
    recordings: int = 0
    """Its command buffers, each of which keeps some lists and an event for each command."""
    cleanup_interval: int = 1000
    """How many finished events that layer may leave on a list before it looks at them."""
    lends_events: bool = False
    """Whether each queue has its own set of events. Those with no pool always count as lent."""
    queue_flags: int = 0
    """That layer's flags, of all the queues that the program has had."""


@define
class _Stock:
    """The spare objects of one kind, and how their number has moved between creations."""

    spare: dict[Handle, None] = field(factory=dict)
    low: int = 0
    high: int = 0
    rises: int = 0
    queues: int = 0


@define(eq=False)
class _Burst:
    """The events that one call has made."""

    call: Call
    is_needed: bool
    """Whether demand could account for all that were alive before it."""
    size: int = 0
    is_in_use: bool = False


@define
class _Signals:
    """The commands of one stream that signal an event and have not been seen in order."""

    commands: deque[Command] = field(factory=deque)
    awaited_through: int = -1
    lent: defaultdict[EventKind, _Stock] = field(factory=lambda: defaultdict(_Stock))


class GrowthCheck:
    def __init__(
        self,
        hooks: Hooks,
        scheduler: Scheduler,
        registry: Registry,
        order: Order,
        findings: Findings,
    ) -> None:
        self.holdings: Holdings | None = None
        """Without it, what the program holds is unknown, and growth is only a warning."""
        self._scheduler = scheduler
        self._programs_own: set[Handle] = set()
        self._registry = registry
        self._order = order
        self._findings = findings
        self._stocks: defaultdict[Hashable, _Stock] = defaultdict(_Stock)
        self._signals: defaultdict[Stream, _Signals] = defaultdict(_Signals)
        self._last_signaller: dict[Event, Op] = {}
        self._spare_in: dict[Handle, _Stock] = {}
        self._lent: set[Event] = set()
        self._unused_lent: dict[Event, _Burst] = {}
        self._bursts: dict[Thread, _Burst] = {}
        self._burst_size = _EVENTS_PER_BATCH
        self._live: Counter[Hashable] = Counter()
        self._peak_demand = 0
        self._peak_queues = 0
        self._peak_recordings = 0
        self._in_regular_lists = 0
        """How many commands the regular lists hold."""
        self._on_reset = hooks.resetting
        hooks.created.append(self._created)
        hooks.destroying.append(self._destroying)
        hooks.appended.append(self._appended)
        hooks.captured.append(self._appended)
        hooks.submitted.append(self._submitted)
        hooks.synchronized.append(self._collect)

    def judge_against(self, holdings: Holdings) -> None:
        self.holdings = holdings
        self._programs_own = set(self._registry.everything())
        self._live.clear()
        self._stocks.clear()

    def _created(self, handle: Handle) -> None:
        if not isinstance(handle, _COUNTED):
            return
        holdings = self.holdings
        if holdings is not None and self._scheduler.current.call is None:
            self._programs_own.add(handle)
            return
        key = _kind_of(handle)
        self._live[key] += 1
        if holdings is not None:
            self._peak_queues = max(self._peak_queues, holdings.queues)
            self._peak_recordings = max(self._peak_recordings, holdings.recordings)
            # A program can hold events that no command made.
            self._peak_demand = max(self._peak_demand, holdings.events)
        if isinstance(handle, Event):
            burst = self._add_to_burst(handle.origin, self._live[key] - 1)
            if handle.pool:
                self._stocks[_kind_of(handle.pool)].spare.pop(handle.pool, None)
            if not handle.pool or (holdings and holdings.lends_events):
                self._lent.add(handle)
                self._unused_lent[handle] = burst
            if burst.size > 1:
                return
        is_shared = isinstance(handle, Event | EventPool) and handle not in self._lent
        if is_shared and self._has_surplus(handle, self._stocks[key]):
            return
        if holdings and self._live[key] > self._peak_demand + self._allowance(handle, holdings):
            demand = f"never had more than {self._peak_demand:,} events and commands outstanding"
            self._report(handle, f"{self._live[key]:,} were alive, though the program {demand}.")

    def _add_to_burst(self, call: Call, live_before: int) -> _Burst:
        thread = self._scheduler.current
        burst = self._bursts.get(thread)
        if burst is None or burst.call is not call:
            is_needed = live_before <= self._peak_demand * max(self._peak_queues, 1)
            burst = self._bursts[thread] = _Burst(call, is_needed)
        burst.size += 1
        # Bursts that grow along with a leak must not raise the allowance as they go.
        if burst.is_needed:
            self._burst_size = max(self._burst_size, burst.size)
        return burst

    def _has_surplus(self, new: Handle, stock: _Stock, weight: int = 1) -> bool:
        """Note that `new` was needed in spite of `stock`, and report it if that has gone on."""
        if isinstance(new, Event):
            held, limit = self.holdings.events if self.holdings else 0, _SPARE_EVENTS
        else:
            held, limit = 0, _SPARE_POOLS
        spare = max(0, len(stock.spare) - held)
        if spare < stock.high // 2 or stock.queues != self._peak_queues:
            stock.low = stock.high = spare
            stock.rises = 0
            stock.queues = self._peak_queues
        elif spare > stock.high:
            stock.high = spare
            stock.rises += weight
        if stock.rises < _RISES or stock.high - stock.low < limit:
            return False
        evidence = f"{len(stock.spare):,} identical ones lay spare, and more with each round."
        self._report(new, evidence)
        return True

    def _allowance(self, handle: Handle, holdings: Holdings) -> int:
        lists = max(1, len(self._registry.live[CommandList.kind]))
        if isinstance(handle, Event):
            # Each lent set keeps the size that its queue once needed.
            other_sets = max(self._peak_queues - 1, 0) if handle in self._lent else 0
            lazy_cleanup = lists * (holdings.cleanup_interval + self._burst_size)
            # The events that a program makes for itself come from a set of no list's.
            return (
                lazy_cleanup
                + holdings.lends_events * self._burst_size
                + other_sets * self._peak_demand
            )
        if isinstance(handle, EventPool):
            # At worst, each event has a pool to itself.
            return len(self._registry.live[Event.kind]) + _OBJECTS_PER_QUEUE
        # A command buffer may also keep a fence for each queue that has run it.
        per_recording = self._peak_queues if isinstance(handle, Fence) else _LISTS_PER_RECORDING
        return (self._peak_queues + 1) * _OBJECTS_PER_QUEUE + self._peak_recordings * per_recording

    def _report(self, handle: Handle, evidence: str) -> None:
        noun = handle.kind.replace("_", " ")
        holdings = self.holdings
        finding = self._findings.add(
            rules.GROWTH,
            handle.origin,
            f"driver {noun}s keep growing"
            + (" while the program holds no more than before" if holdings else ""),
            cause=handle.kind,
            objects=[handle],
            severity=None if holdings else "warning",
            within=handle.made_within,
        )
        # The latest figures say more than the first.
        finding.evidence = (f"{handle.origin} made {handle}.", f"By then, {evidence}")

    def _destroying(self, handle: Handle) -> None:
        if isinstance(handle, CommandList | CommandQueue) and handle.stream:
            self._signals.pop(handle.stream, None)
        elif isinstance(handle, CommandList):
            self._emptying(handle)
            self._note_orphans(handle)
        elif isinstance(handle, ExecutableGraph):
            for stream in handle.streams.values():
                self._signals.pop(stream, None)
        if handle in self._programs_own or not isinstance(handle, _COUNTED):
            self._programs_own.discard(handle)
            return
        key = _kind_of(handle)
        self._live[key] -= 1
        self._spare_in.pop(handle, self._stocks[key]).spare.pop(handle, None)
        if isinstance(handle, Event):
            self._last_signaller.pop(handle, None)
            self._lent.discard(handle)
            self._unused_lent.pop(handle, None)
            pool = handle.pool
            if pool and len(pool.events) == 1 and pool.destroyed_by is None:
                self._stocks[_kind_of(pool)].spare[pool] = None

    def _emptying(self, handle: Handle) -> None:
        if isinstance(handle, CommandList) and handle.stream is None:
            self._in_regular_lists -= len(handle.ops)

    def _note_orphans(self, destroyed: CommandList) -> None:
        if next(iter(destroyed.in_flight), None) is not None:
            return
        for op in destroyed.ops:
            event = op.signal_event
            if event and self._last_signaller.get(event) is op and event not in self._lent:
                stock = self._spare_in[event] = self._stocks[event.event_kind]
                stock.spare[event] = None

    def _appended(self, op: Op) -> None:
        event = op.signal_event
        if event is not None and event not in self._programs_own:
            if stock := self._spare_in.pop(event, None):
                del stock.spare[event]
            self._last_signaller[event] = op
        home, holdings = op.home, self.holdings
        if home is not None and home.stream is None:
            self._in_regular_lists += 1
            # Each reset of an event would cost a call, which a run with no such list is spared.
            if self._emptying not in self._on_reset:
                self._on_reset.append(self._emptying)
        if holdings is not None and home is not None:
            unsubmitted = self._in_regular_lists if holdings.recordings else len(home.ops)
            demand = holdings.events + self._order.unseen + unsubmitted + 1
            if demand > self._peak_demand:
                self._peak_demand = demand

    def _submitted(self, command: Command) -> None:
        event = command.op.signal_event
        if event is not None:
            signals = self._signals[command.stream]
            if signals.commands:
                self._collect(command, was_awaited=False)
            signals.commands.append(command)
            if (burst := self._unused_lent.pop(event, None)) and not burst.is_in_use:
                burst.is_in_use = True
                self._has_surplus(
                    event, signals.lent[event.event_kind], min(burst.size, _RISES // 2)
                )

    def _collect(self, latest: Command, was_awaited: bool = True) -> None:
        """Note which events of that command's stream have become spare."""
        signals = self._signals.get(latest.stream)
        if signals is None:
            return
        if was_awaited and latest.position > signals.awaited_through:
            signals.awaited_through = latest.position
        commands = signals.commands
        while commands and commands[0].seen:
            command = commands.popleft()
            event = command.op.signal_event
            awaited = command.position <= signals.awaited_through
            if awaited and event and self._last_signaller.get(event) is command.op:
                kind = event.event_kind
                stock = signals.lent[kind] if event in self._lent else self._stocks[kind]
                stock.spare[event] = None
                self._spare_in[event] = stock


def _kind_of(handle: Handle) -> Hashable:
    if isinstance(handle, Event):
        return handle.event_kind
    if isinstance(handle, EventPool):
        return handle.kind, handle.event_kind
    return handle.kind
