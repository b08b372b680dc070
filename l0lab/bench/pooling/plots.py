"""The plot of a ranking, as SVG: host time across the sweep, beside the events held."""

import math
from collections.abc import Callable, Iterator, Sequence
from html import escape

from l0lab.bench.pooling.ranking import Standing
from l0lab.bench.pooling.study import UPSTREAM

_WIDTH, _TOP, _ROW, _FOOT = 940, 62, 30, 62
_TIME_LEFT, _TIME_RIGHT, _EVENTS_LEFT, _EVENTS_RIGHT = 150, 590, 640, 880
_MAX_NAME = 16
_INK, _GRID, _MUTED = "#1c2430", "#dfe3e8", "#5c6673"
_STRIPES = "#f4f6f8", "#fff"
# Each differs in shape too, for readers who cannot tell the colours apart.
_MARKS = (
    (_INK, "M-5.5 0a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0"),
    ("#0072b2", "M-4 -4h8l-4 8z"),
    ("#d55e00", "M-4 4h8l-4-8z"),
    ("#009e73", "M-3.2 -3.2h6.4v6.4h-6.4z"),
    ("#b04f93", "M0 -4.5l4.5 4.5l-4.5 4.5l-4.5-4.5z"),
)
_MARK_OFFSETS = 0, -8, -8, 8, 8


def ranking_plot(standings: Sequence[Standing]) -> str:
    adapter, bottom = standings[0].adapter, _TOP + _ROW * len(standings)
    title = f"Pooling strategies on {adapter}, simulated"
    parts = [_text(12, 22, title, "start", style='font-weight="600" font-size="15"')]
    for row, each in enumerate(standings):
        name = each.strategy.rpartition(":")[2]
        if len(name) > _MAX_NAME:
            name = name[: _MAX_NAME - 1] + "…"
        parts.append(_box(8, _TOP + row * _ROW, _WIDTH - 16, _ROW, _STRIPES[row % 2]))
        parts.append(_text(_TIME_LEFT - 12, _middle(row) + 4, name, "end"))
    parts += [*_times(standings, bottom), *_events(standings, bottom)]
    height = bottom + _FOOT
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" role="img" '
        f'font-family="system-ui, sans-serif" font-size="12.5"><title>{title}</title>\n'
        + "\n".join([_box(0, 0, _WIDTH, height, "#fff"), *parts, "</svg>\n"])
    )


def _times(standings: Sequence[Standing], bottom: int) -> Iterator[str]:
    values = [1.0, *(time for each in standings for time in each.relative_time.values())]
    steps = (digit * 10.0**power for power in range(-2, 20) for digit in (1, 2, 5))
    step = next(step for step in steps if step * 7 >= max(values) - min(values))
    first, last = math.ceil(min(values) / step) - 1, math.floor(max(values) / step) + 1
    x = _scale(first * step, last * step, _TIME_LEFT, _TIME_RIGHT)
    heading = f"Host time relative to {UPSTREAM[standings[0].adapter]} (less is better)"
    yield _text(_TIME_LEFT, _TOP - 12, heading, "start", _MUTED)
    for tick in range(first, last + 1):
        yield _gridline(x(tick * step), bottom, f"{tick * step:.4g}")
    yield _line(x(1), _TOP, x(1), bottom, _MUTED)
    for row, each in enumerate(standings):
        y, times = _middle(row), each.relative_time
        if each.disqualified:
            rule = each.disqualified.partition(":")[0]
            width = _TIME_RIGHT - _TIME_LEFT + 2
            yield _box(_TIME_LEFT - 1, y - _ROW / 2, width, _ROW, _STRIPES[row % 2])
            yield _text(_TIME_LEFT + 6, y + 4, f"disqualified by {rule}", "start", "#a32020")
            continue
        yield _line(x(min(times.values())), y, x(max(times.values())), y, _INK)
        for index, (costs, time) in enumerate(times.items()):
            yield _mark(index, x(time), y + _MARK_OFFSETS[index], f"{costs}: {time:.3f}")
    left = _TIME_LEFT
    for index, costs in enumerate(standings[0].relative_time):
        yield _mark(index, left + 6, bottom + 42, costs)
        yield _text(left + 17, bottom + 46, costs, "start")
        left += 36 + 7 * len(costs)


def _events(standings: Sequence[Standing], bottom: int) -> Iterator[str]:
    needed = max(each.peak_needed for each in standings)
    most = max(1, needed, *(each.peak_events for each in standings))
    x = _scale(0, most, _EVENTS_LEFT, _EVENTS_RIGHT)
    yield _text(_EVENTS_LEFT, _TOP - 12, "Peak events, summed over workloads", "start", _MUTED)
    for row, each in enumerate(standings):
        y, end = _middle(row), x(each.peak_events)
        colour = "#c3c9d1" if each.disqualified else "#5b8db8"
        yield _box(_EVENTS_LEFT, y - 8, end - _EVENTS_LEFT, 16, colour)
        yield _text(max(end, x(needed)) + 6, y + 4, f"{each.peak_events:,}", "start")
    yield _line(x(needed), _TOP, x(needed), bottom + 4, _INK)
    yield _text(x(needed) - 12, bottom + 17, f"{needed:,} needed", "start", _MUTED)


def _scale(low: float, high: float, left: int, right: int) -> Callable[[float], float]:
    return lambda value: left + (value - low) / (high - low) * (right - left)


def _middle(row: int) -> float:
    return _TOP + (row + 0.5) * _ROW


def _gridline(x: float, bottom: int, label: str) -> str:
    return _line(x, _TOP, x, bottom + 4, _GRID) + _text(x, bottom + 17, label, "middle", _MUTED)


def _mark(index: int, x: float, y: float, tip: str) -> str:
    colour, shape = _MARKS[index]
    place = f'transform="translate({x:.1f} {y:.1f})"'
    return f'<path d="{shape}" {place} fill="{colour}"><title>{escape(tip)}</title></path>'


def _text(x: float, y: float, text: str, anchor: str, colour: str = _INK, style: str = "") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}" {style}>{escape(text)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<path d="M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z" fill="{colour}"/>'
