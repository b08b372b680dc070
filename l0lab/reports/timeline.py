"""Records what the host's threads, the lists and the engines did, and when."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from attrs import define, frozen

from l0sim import Call, Command, Machine, Op, ZeEvent

_MAX_SLICES = 500_000
HOST, LISTS, ENGINES = "host", "lists", "engines"


@define(eq=False)
class Slice:
    group: str
    track: str
    name: str
    start_ns: int
    end_ns: int
    args: dict[str, str]
    place: str = ""
    """The line that made the call, or appended the command."""
    call: Call | None = None
    """The one that appended the command."""


@frozen
class Recording:
    slices: list[Slice]
    """By their starts, and each before those that lie inside it."""
    arrows: list[tuple[Slice, Slice]]
    """From what signals to what waits. A poll has none, nor a wait for what the host had seen."""
    counts: list[tuple[int, int, int]]
    """A time, and the driver's events that are live and cached from then on."""
    cut_off_ns: int | None
    """When it had too many slices, and recorded no more."""


class Timeline:
    """Listens to a machine from now on. A machine without one does none of this work."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._slices: list[Slice] = []
        self._arrows: list[tuple[Slice, Slice]] = []
        self._counts: list[tuple[int, int, int]] = []
        self._unfinished: dict[Command, None] = {}
        self._drawn: dict[Command, Slice] = {}
        self._awaited: defaultdict[object, list[Command]] = defaultdict(list)
        self._signalling: dict[object, Slice] = {}
        self._host_signals: dict[object, Slice] = {}
        self._stream_names: dict[object, str] = {}
        self._live_events = 0
        self._pending_events: dict[ZeEvent, Op] = {}
        self._instant_ns = 0
        self._full_at_ns: int | None = None
        hooks = machine.hooks
        self._listeners: list[tuple[list[Any], object]] = [
            (hooks.calling, self._calling),
            (hooks.returned, self._returned),
            (hooks.created, self._created),
            (hooks.destroying, self._destroying),
            (hooks.appended, self._appended),
            (hooks.submitted, self._submitted),
            (hooks.ending, self._ending),
            (hooks.synchronized, self._synchronized),
            (hooks.held_up, self._held_up),
        ]
        for hook, listener in self._listeners:
            hook.append(listener)

    def recording(self) -> Recording:
        """Return the run so far."""
        slices = sorted([*self._slices, *self._stuck()], key=lambda s: (s.start_ns, -s.end_ns))
        return Recording(slices, self._arrows, self._counts, self._full_at_ns)

    def _calling(self, function: str, arguments: tuple[object, ...]) -> None:
        if function == "zeEventHostSignal" and arguments and isinstance(arguments[0], ZeEvent):
            # A waiter may end inside this call, so its slice must exist before the call returns.
            drawn = self._host_signals[arguments[0].flag] = Slice(HOST, "", function, 0, 0, {})
            self._signalling[self._machine.host.current_thread] = drawn

    def _returned(self, function: str, began_ns: int) -> None:
        host = self._machine.host
        thread, call = host.current_thread, self._machine.scheduler.caller()
        subject = call.subject if call.function == function else thread.driver_subject
        args = {"on": "" if subject is None else str(subject), "at": str(call.location)}
        drawn = self._signalling.pop(thread, None) or Slice(HOST, "", function, 0, 0, {})
        drawn.track, drawn.args, drawn.place = thread.name, args, args["at"]
        drawn.start_ns, drawn.end_ns = began_ns, host.now_ns
        self._slices.append(drawn)
        if awaited := self._awaited.pop(thread, None):
            # Perfetto turns an arrow round if its target began first, as a wait often does.
            woken = Slice(HOST, thread.name, "woken", host.now_ns - 1, host.now_ns, {})
            self._slices.append(woken)
            self._arrows += [(self._drawn[command], woken) for command in awaited]
        self._count()
        if len(self._slices) >= _MAX_SLICES and self._full_at_ns is None:
            self._full_at_ns = host.now_ns
            self._unfinished.clear()
            for hook, listener in self._listeners:
                # The hook that is running must keep its length.
                hook[hook.index(listener)] = lambda *_: None

    def _held_up(self, lock: str, began_ns: int, end_ns: int, waited: bool) -> None:
        if waited:
            thread = self._machine.host.current_thread.name
            self._slices.append(Slice(HOST, thread, f"wait for {lock}", began_ns, end_ns, {}))

    def _created(self, handle: object) -> None:
        self._live_events += isinstance(handle, ZeEvent)
        if stream := getattr(handle, "stream", None):
            self._stream_names[stream] = str(handle)

    def _destroying(self, handle: object) -> None:
        if isinstance(handle, ZeEvent):
            self._live_events -= 1
            self._pending_events.pop(handle, None)

    def _appended(self, op: Op) -> None:
        if op.signal_event and op.signal_event.destroyed_by is None:
            self._pending_events[op.signal_event] = op

    def _submitted(self, command: Command) -> None:
        self._unfinished[command] = None
        self._appended(command.op)

    def _synchronized(self, command: Command) -> None:
        self._awaited[self._machine.host.current_thread].append(command)

    def _ending(self, command: Command) -> None:
        op = command.op
        del self._unfinished[command]
        start_ns, end_ns = command.start_ns, self._machine.host.now_ns
        if start_ns == end_ns:
            # Commands that take no time are drawn 1 ns long, one after the other.
            start_ns = max(start_ns, self._instant_ns)
            end_ns = self._instant_ns = start_ns + 1
        drawn = self._drawn[command] = self._draw(command, op.kind, start_ns, end_ns)
        self._slices.append(drawn)
        if op.is_work and not (op.on_host or op.on_cpu):
            engine = str(op.engine or command.stream.engine)
            self._slices.append(Slice(ENGINES, engine, op.kind, start_ns, end_ns, drawn.args))
        for earlier in dict.fromkeys((command.entry or command).after):
            if isinstance(earlier, Command) and earlier.op.signal in op.waits:
                self._arrows.append((self._drawn[earlier], drawn))
        for flag in op.waits:
            if flag.source is None and flag in self._host_signals:
                self._arrows.append((self._host_signals[flag], drawn))
        if op.signal_event and self._pending_events.get(op.signal_event) is op:
            del self._pending_events[op.signal_event]
            self._count()

    def _draw(self, command: Command, name: str, start_ns: int, end_ns: int) -> Slice:
        op = command.op
        args = {"from": op.call.located, "list": str(op.home or "")}
        if op.signal is not None:
            args["signals"] = str(op.signal.owner)
        if op.waits:
            args["waits for"] = ", ".join(str(flag.owner) for flag in op.waits)
        track = self._stream_names.get(
            command.stream, f"forks of graphs on {command.stream.engine}"
        )
        return Slice(LISTS, track, name, start_ns, end_ns, args, str(op.call.location), op.call)

    def _count(self) -> None:
        """Which driver event a UR event stands for is not seen, so `cached` may be too high."""
        holdings = self._machine.holdings
        in_use = max(len(self._pending_events), holdings.events if holdings else 0)
        counts = self._live_events, max(self._live_events - in_use, 0)
        if not self._counts or self._counts[-1][1:] != counts:
            self._counts.append((self._machine.host.now_ns, *counts))

    def _stuck(self) -> Iterator[Slice]:
        """Yield the commands that were running, or next in their list, when the run ended."""
        for command in self._unfinished:
            if command.started or command.stream.queued[0] is command:
                name, start_ns = f"{command.op.kind} (never ended)", command.submitted_ns
                end_ns = max(self._machine.host.now_ns, start_ns + 1)
                yield self._draw(command, name, start_ns, end_ns)


def cut_off_note() -> str:
    return f"timeline cut off after {_MAX_SLICES:,} slices"


def lanes_of(slices: Iterable[Slice]) -> dict[Slice, int]:
    """Number the lanes of each track, so that slices that overlap are on different ones."""
    lanes = {}
    tracks: defaultdict[tuple[str, str], tuple[list[tuple[int, int]], list[int]]]
    tracks = defaultdict(lambda: ([], []))
    for each in slices:
        busy, free = tracks[each.group, each.track]
        while busy and busy[0][0] <= each.start_ns:
            heapq.heappush(free, heapq.heappop(busy)[1])
        lanes[each] = heapq.heappop(free) if free else len(busy)
        heapq.heappush(busy, (each.end_ns, lanes[each]))
    return lanes
