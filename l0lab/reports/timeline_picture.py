"""The commands around one finding, as a picture that any browser opens.

A list takes 60 us to make and a kernel 1 us to run, so time is not to scale: each start or end is
one step on from the last.
"""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from l0lab.reports import svg
from l0lab.reports.timeline import HOST, LISTS, Recording, Slice, cut_off_note, lanes_of
from l0lab.results.finding import ReportedFinding
from l0sim import Call, format_ns

_MOST_COMMANDS, _MOST_LINES = 8, 6
_LEFT, _STEP, _LEAST_WIDTH, _ROW, _BOX = 96, 84, 760, 52, 36
_LETTER = 6.2
_RED, _PINK, _BLUE, _GREY = "#c62828", "#fbd9d7", "#d6e6f5", "#eceff2"
_SMALL = 'font-size="11"'


class _Box(NamedTuple):
    left: float
    right: float
    middle: float


def render_picture(
    recording: Recording, finding: ReportedFinding | None, suspects: Iterable[Call]
) -> str:
    """With no `finding`, it shows the first commands. `suspects` are all findings' sides."""
    first_ns = next((each.start_ns for each in recording.slices if each.group == LISTS), 0)
    at_ns = finding.at_ns if finding else first_ns
    named = [*finding.locations[:1], *(side.place for side in finding.sides)] if finding else []
    culprits = _culprits(recording, at_ns, named, suspects)
    shown = _chosen(recording, at_ns, culprits)
    times = {time for each in shown for time in (each.start_ns, each.end_ns)} | {at_ns}
    x_of = {time: _LEFT + n * _STEP for n, time in enumerate(sorted(times))}
    width = max(_LEAST_WIDTH, _LEFT + len(x_of) * _STEP - _STEP // 2)

    words = (
        textwrap.wrap(finding.message, int(width / _LETTER) - 12, max_lines=3) if finding else []
    )
    parts = [svg.text(12, 42 + 16 * n, line, "start") for n, line in enumerate(words)]
    top = 44 + 16 * len(words)
    row_of = {each: (each.group, each.track, lane) for each, lane in lanes_of(shown).items()}
    y_of = {row: top + (n + 0.5) * _ROW for n, row in enumerate(sorted({*row_of.values()}))}
    bottom = top + len(y_of) * _ROW
    for time, x in x_of.items():
        parts.append(svg.line(x, top, x, bottom, svg.GRID))
        parts.append(svg.text(x, bottom + 14, format_ns(time), "middle", svg.MUTED, _SMALL))
    parts += (svg.text(_LEFT - 8, y + 4, row[1], "end") for row, y in y_of.items())
    boxes = {s: _Box(x_of[s.start_ns], x_of[s.end_ns], y_of[row_of[s]]) for s in shown}
    if finding:
        parts.append(svg.box(x_of[at_ns] - 1, top - 6, 2, bottom - top + 6, _RED))
    for each, box in boxes.items():
        parts += _draw(each, box, each in culprits)
    parts += _arrows(recording.arrows, boxes)
    parts.append(svg.text(12, bottom + 36, _legend(recording, finding), "start", svg.MUTED, _SMALL))
    title = f"{finding.severity} {finding.rule}" if finding else "The first commands"
    return svg.figure(title, width, bottom + 48, parts, fits=False)


def _nearest(slices: Iterable[Slice], at_ns: int) -> list[Slice]:
    return sorted(slices, key=lambda each: max(each.start_ns - at_ns, at_ns - each.end_ns))


def _culprits(
    recording: Recording, at_ns: int, lines: Iterable[str], suspects: Iterable[Call]
) -> list[Slice]:
    """Return a command of each line. In a loop, only the very object of a call tells its turn."""
    calls = set(map(id, suspects))
    commands = _nearest((each for each in recording.slices if each.group == LISTS), at_ns)
    commands.sort(key=lambda each: id(each.call) not in calls)
    return [*filter(None, (next((s for s in commands if s.place == at), None) for at in lines))]


def _chosen(recording: Recording, at_ns: int, culprits: list[Slice]) -> list[Slice]:
    """Return the commands nearest to that time, and the host's lines that go with them."""
    awaited = (signal for signal, wait in recording.arrows if wait in culprits and signal.call)
    others = _nearest((each for each in recording.slices if each.group == LISTS), at_ns)
    commands = list(dict.fromkeys([*culprits, *awaited, *others]))[:_MOST_COMMANDS]
    start_ns = min((each.start_ns for each in commands), default=0)
    end_ns = max((each.end_ns for each in commands), default=0)
    places = {each.place for each in commands}
    lines = [
        each
        for each in _lines_of_the_host(recording.slices)
        if each.place in places or (each.start_ns < end_ns and each.end_ns > start_ns)
    ]
    chosen = commands + _nearest(lines, at_ns)[:_MOST_LINES]
    return sorted(chosen, key=lambda each: each.start_ns)


def _lines_of_the_host(slices: Iterable[Slice]) -> Iterator[Slice]:
    """Join the calls that a thread makes in a row from one line."""
    calls = sorted((s for s in slices if s.group == HOST and s.place), key=lambda s: s.track)
    for (thread, place), in_a_row in groupby(calls, lambda each: (each.track, each.place)):
        starts, ends = zip(*((each.start_ns, each.end_ns) for each in in_a_row), strict=True)
        if max(ends) > starts[0]:
            yield Slice(HOST, thread, "calls from", starts[0], max(ends), {}, place)


def _draw(each: Slice, box: _Box, is_a_culprit: bool) -> Iterator[str]:
    colour = _GREY if each.group == HOST else _PINK if is_a_culprit else _BLUE
    yield svg.box(box.left + 2, box.middle - _BOX / 2, box.right - box.left - 4, _BOX, colour)
    room = int((box.right - box.left - 4) / _LETTER)
    name = each.name if len(each.name) <= room else f"{each.name[: room - 1]}…"
    place = each.place if len(each.place) <= room else f"…{each.place[1 - room :]}"
    for text, y in (name, box.middle - 3), (place, box.middle + 11):
        ink = _RED if is_a_culprit else svg.INK
        yield svg.text((box.left + box.right) / 2, y, text, "middle", ink, _SMALL)


def _arrows(arrows: Iterable[tuple[Slice, Slice]], boxes: Mapping[Slice, _Box]) -> Iterator[str]:
    for signal, wait in arrows:
        if signal in boxes and wait in boxes:
            start, end = boxes[signal], boxes[wait]
            yield svg.arrow(start.right - 2, start.middle, end.left + 2, end.middle, svg.INK)


def _legend(recording: Recording, finding: ReportedFinding | None) -> str:
    sentences = [
        "Simulated time, not to scale.",
        "An arrow is a wait for an event.",
        "Red marks when it was found, and the commands that it is about." * bool(finding),
        f"The {cut_off_note()}." * (recording.cut_off_ns is not None),
    ]
    return " ".join(filter(None, sentences))
