"""A run as a trace for Perfetto, in Chrome's trace-event JSON. docs/timeline.md describes it."""

import heapq
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from attrs import define, field

from l0lab.reports.text import explanation
from l0lab.results.finding import ReportedFinding
from l0sim import Command, Machine, Op, ZeEvent

_FORMAT = 1
_MAX_SLICES = 500_000
_HOST, _LISTS, _ENGINES, _FINDINGS = "host", "lists", "engines", "findings"
_PIDS = {group: pid for pid, group in enumerate((_HOST, _LISTS, _ENGINES, _FINDINGS), 1)}

Record = dict[str, Any]


@define(eq=False)
class _Slice:
    group: str
    track: str
    name: str
    start_ns: int
    end_ns: int
    args: Record
    lane: int = field(default=0, init=False)


class Timeline:
    """Listens to a machine from now on. A machine without one does none of this work."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._slices: list[_Slice] = []
        self._arrows: list[tuple[_Slice, _Slice]] = []
        self._counts: list[tuple[int, int, int]] = []
        self._unfinished: dict[Command, None] = {}
        self._drawn: dict[Command, _Slice] = {}
        self._awaited: defaultdict[object, list[Command]] = defaultdict(list)
        self._signalling: dict[object, _Slice] = {}
        self._host_signals: dict[object, _Slice] = {}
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

    def render(self, findings: Iterable[ReportedFinding]) -> str:
        """Return the trace of the run so far."""
        events = ",\n".join(json.dumps(record) for record in self._records(findings))
        return f'{{"format": {_FORMAT}, "displayTimeUnit": "ns", "traceEvents": [\n{events}\n]}}\n'

    def _calling(self, function: str, arguments: tuple[object, ...]) -> None:
        if function == "zeEventHostSignal" and arguments and isinstance(arguments[0], ZeEvent):
            # A waiter may end inside this call, so its slice must exist before the call returns.
            drawn = self._host_signals[arguments[0].flag] = _Slice(_HOST, "", function, 0, 0, {})
            self._signalling[self._machine.host.current_thread] = drawn

    def _returned(self, function: str, began_ns: int) -> None:
        host = self._machine.host
        thread, call = host.current_thread, self._machine.scheduler.caller()
        subject = call.subject if call.function == function else thread.driver_subject
        args = {"on": "" if subject is None else str(subject), "at": str(call.location)}
        drawn = self._signalling.pop(thread, None) or _Slice(_HOST, "", function, 0, 0, {})
        drawn.track, drawn.args = thread.name, args
        drawn.start_ns, drawn.end_ns = began_ns, host.now_ns
        self._slices.append(drawn)
        if awaited := self._awaited.pop(thread, None):
            # Perfetto turns an arrow round if its target began first, as a wait often does.
            woken = _Slice(_HOST, thread.name, "woken", host.now_ns - 1, host.now_ns, {})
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
            self._slices.append(_Slice(_HOST, thread, f"wait for {lock}", began_ns, end_ns, {}))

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
            self._slices.append(_Slice(_ENGINES, engine, op.kind, start_ns, end_ns, drawn.args))
        for earlier in dict.fromkeys((command.entry or command).after):
            if isinstance(earlier, Command) and earlier.op.signal in op.waits:
                self._arrows.append((self._drawn[earlier], drawn))
        for flag in op.waits:
            if flag.source is None and flag in self._host_signals:
                self._arrows.append((self._host_signals[flag], drawn))
        if op.signal_event and self._pending_events.get(op.signal_event) is op:
            del self._pending_events[op.signal_event]
            self._count()

    def _draw(self, command: Command, name: str, start_ns: int, end_ns: int) -> _Slice:
        op = command.op
        args = {"from": op.call.located, "list": str(op.home or "")}
        if op.signal is not None:
            args["signals"] = str(op.signal.owner)
        if op.waits:
            args["waits for"] = ", ".join(str(flag.owner) for flag in op.waits)
        track = self._stream_names.get(
            command.stream, f"forks of graphs on {command.stream.engine}"
        )
        return _Slice(_LISTS, track, name, start_ns, end_ns, args)

    def _count(self) -> None:
        holdings = self._machine.holdings
        in_use = max(len(self._pending_events), holdings.events if holdings else 0)
        counts = self._live_events, max(self._live_events - in_use, 0)
        if not self._counts or self._counts[-1][1:] != counts:
            self._counts.append((self._machine.host.now_ns, *counts))

    def _stuck(self) -> Iterator[_Slice]:
        """Yield the commands that were running, or next in their list, when the run ended."""
        for command in self._unfinished:
            if command.started or command.stream.queued[0] is command:
                name, start_ns = f"{command.op.kind} (never ended)", command.submitted_ns
                end_ns = max(self._machine.host.now_ns, start_ns + 1)
                yield self._draw(command, name, start_ns, end_ns)

    def _records(self, findings: Iterable[ReportedFinding]) -> Iterator[Record]:
        slices = sorted([*self._slices, *self._stuck()], key=lambda s: (s.start_ns, -s.end_ns))
        _assign_lanes([each for each in slices if each.group != _HOST])
        tids: dict[tuple[str, str, int], int] = {}

        def at(drawn: _Slice, time_ns: int) -> Record:
            tid = tids[drawn.group, drawn.track, drawn.lane]
            return {"pid": _PIDS[drawn.group], "tid": tid, "ts": time_ns / 1000}

        for group, pid in _PIDS.items():
            yield {"ph": "M", "name": "process_name", "pid": pid, "args": {"name": group}}
        for track in sorted({(s.group, s.track, s.lane) for s in slices}):
            group, name, lane = track
            tid = tids[track] = len(_PIDS) + 1 + len(tids)
            args = {"name": f"{name} lane {lane + 1}" if lane else name}
            yield {"ph": "M", "name": "thread_name", "pid": _PIDS[group], "tid": tid, "args": args}
        for each in slices:
            shape = {"ph": "X", "dur": (each.end_ns - each.start_ns) / 1000}
            yield {**shape, "name": each.name, **at(each, each.start_ns), "args": each.args}
        forward = (arrow for arrow in self._arrows if arrow[0].start_ns <= arrow[1].start_ns)
        for number, (signal, wait) in enumerate(forward, 1):
            # Each end of an arrow binds to the slice that is open at its time.
            flow = {"name": "signal", "cat": "signal", "id": number}
            yield {"ph": "s", **flow, **at(signal, signal.start_ns)}
            yield {"ph": "f", "bp": "e", **flow, **at(wait, wait.end_ns - 1)}
        for time_ns, *counts in self._counts:
            for name, count in zip(("live", "cached"), counts, strict=True):
                place = {"pid": _PIDS[_HOST], "ts": time_ns / 1000}
                yield {"ph": "C", "name": "driver events", **place, "args": {name: count}}
        for found in sorted(findings, key=lambda found: found.at_ns):
            args = {
                "message": found.message,
                "details": "\n".join(explanation(found)),
                "at": ", ".join(found.locations),
                "blame": found.blame,
                "objects": ", ".join(found.objects),
            }
            yield _mark(f"{found.severity} {found.rule}", found.at_ns, args)
        if self._full_at_ns is not None:
            yield _mark(f"timeline cut off after {_MAX_SLICES:,} slices", self._full_at_ns, {})


def _mark(name: str, time_ns: int, args: Record) -> Record:
    place = {"pid": _PIDS[_FINDINGS], "ts": time_ns / 1000}
    return {"ph": "i", "s": "p", "name": name, **place, "args": args}


def _assign_lanes(slices: list[_Slice]) -> None:
    """Give overlapping slices of a track lanes of their own, as Perfetto takes them to nest."""
    tracks: defaultdict[tuple[str, str], tuple[list[tuple[int, int]], list[int]]]
    tracks = defaultdict(lambda: ([], []))
    for each in slices:
        busy, free = tracks[each.group, each.track]
        while busy and busy[0][0] <= each.start_ns:
            heapq.heappush(free, heapq.heappop(busy)[1])
        each.lane = heapq.heappop(free) if free else len(busy)
        heapq.heappush(busy, (each.end_ns, each.lane))
