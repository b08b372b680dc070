"""A timeline as a trace for Perfetto, in Chrome's trace-event JSON."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from l0lab.reports.text import explanation
from l0lab.reports.timeline import ENGINES, HOST, LISTS, Recording, Slice, cut_off_note, lanes_of
from l0lab.results.finding import ReportedFinding

_FORMAT = 1
_FINDINGS = "findings"
_PIDS = {group: pid for pid, group in enumerate((HOST, LISTS, ENGINES, _FINDINGS), 1)}

Record = dict[str, Any]


def render_trace(recording: Recording, findings: Iterable[ReportedFinding]) -> str:
    records = *_tracks(recording), *_counters(recording), *_marks(recording, findings)
    events = ",\n".join(map(json.dumps, records))
    return f'{{"format": {_FORMAT}, "displayTimeUnit": "ns", "traceEvents": [\n{events}\n]}}\n'


def _tracks(recording: Recording) -> Iterator[Record]:
    lanes = lanes_of(each for each in recording.slices if each.group != HOST)
    tids: dict[tuple[str, str, int], int] = {}

    def at(drawn: Slice, time_ns: int) -> Record:
        tid = tids[drawn.group, drawn.track, lanes.get(drawn, 0)]
        return {"pid": _PIDS[drawn.group], "tid": tid, "ts": time_ns / 1000}

    for group, pid in _PIDS.items():
        yield {"ph": "M", "name": "process_name", "pid": pid, "args": {"name": group}}
    for track in sorted({(s.group, s.track, lanes.get(s, 0)) for s in recording.slices}):
        group, name, lane = track
        tid = tids[track] = len(_PIDS) + 1 + len(tids)
        args = {"name": f"{name} lane {lane + 1}" if lane else name}
        yield {"ph": "M", "name": "thread_name", "pid": _PIDS[group], "tid": tid, "args": args}
    for each in recording.slices:
        shape = {"ph": "X", "dur": (each.end_ns - each.start_ns) / 1000}
        yield {**shape, "name": each.name, **at(each, each.start_ns), "args": each.args}
    forward = (arrow for arrow in recording.arrows if arrow[0].start_ns <= arrow[1].start_ns)
    for number, (signal, wait) in enumerate(forward, 1):
        # Each end of an arrow binds to the slice that is open at its time.
        flow = {"name": "signal", "cat": "signal", "id": number}
        yield {"ph": "s", **flow, **at(signal, signal.start_ns)}
        yield {"ph": "f", "bp": "e", **flow, **at(wait, wait.end_ns - 1)}


def _counters(recording: Recording) -> Iterator[Record]:
    for time_ns, *counts in recording.counts:
        for name, count in zip(("live", "cached"), counts, strict=True):
            place = {"pid": _PIDS[HOST], "ts": time_ns / 1000}
            yield {"ph": "C", "name": "driver events", **place, "args": {name: count}}


def _marks(recording: Recording, findings: Iterable[ReportedFinding]) -> Iterator[Record]:
    for found in sorted(findings, key=lambda found: found.at_ns):
        args = {
            "message": found.message,
            "details": "\n".join(explanation(found)),
            "at": ", ".join(found.locations),
            "blame": found.blame,
            "objects": ", ".join(found.objects),
        }
        yield _mark(f"{found.severity} {found.rule}", found.at_ns, args)
    if recording.cut_off_ns is not None:
        yield _mark(cut_off_note(), recording.cut_off_ns, {})


def _mark(name: str, time_ns: int, args: Record) -> Record:
    place = {"pid": _PIDS[_FINDINGS], "ts": time_ns / 1000}
    return {"ph": "i", "s": "p", "name": name, **place, "args": args}
