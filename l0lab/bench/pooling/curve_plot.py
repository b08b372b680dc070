"""The plot of `--vary`, as SVG: time and memory against a parameter, a line to a series."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise

from l0lab.bench.pooling.curves import CurvePoint
from l0lab.reports.svg import GRID, MUTED, colour_of, line, mark, scale, stacked, text, tick_step

_WIDTH, _TOP, _BOTTOM, _MARGIN, _KEY_ROW = 940, 52, 232, 56, 20
_KEY_COLUMNS, _MAX_NAME, _MAX_TICKS = 3, 42, 8
_Figure = Callable[[CurvePoint], tuple[float, ...]]
"""Gives a point's value, and then the ends of its spread if it has one."""
_PANELS: dict[str, _Figure] = {
    "Host ns a command": lambda p: (p.host_ns_per_command, p.host_ns_low, p.host_ns_high),
    "With set-up and teardown": lambda p: (p.total_ns_per_command,),
    "Peak events": lambda p: (p.peak_events,),
    "Pool memory, KiB": lambda p: (p.peak_pool_bytes / 1024,),
}


def curve_plot(by_adapter: Sequence[Sequence[CurvePoint]]) -> str:
    title = f"Time and memory by {by_adapter[0][0].parameter}, simulated"
    return stacked(title, _WIDTH, map(_row, by_adapter))


def _row(points: Sequence[CurvePoint]) -> tuple[int, list[str]]:
    series = [list(group) for _, group in groupby(points, lambda point: point.series)]
    panels = {name: of for name, of in _PANELS.items() if any(of(point)[0] for point in points)}
    parts = [text(12, 22, f"On {points[0].adapter}", "start", style='font-weight="600"')]
    width = (_WIDTH - 12) // len(panels)
    for place, (name, of) in enumerate(panels.items()):
        parts += _panel(series, name, of, place * width + _MARGIN, (place + 1) * width - 8)
    for index, (first, *others) in enumerate(series):
        row, column = divmod(index, _KEY_COLUMNS)
        x, y = _MARGIN + column * (_WIDTH - _MARGIN) // _KEY_COLUMNS, _BOTTOM + 56 + row * _KEY_ROW
        name = first.series.rpartition(":")[2][:_MAX_NAME]
        name += " (unsafe)" * any(point.disqualified for point in (first, *others))
        parts += [mark(index, x, y - 4, name), text(x + 11, y, name, "start")]
    return _BOTTOM + 50 + math.ceil(len(series) / _KEY_COLUMNS) * _KEY_ROW, parts


def _panel(
    series: Sequence[Sequence[CurvePoint]], name: str, of: _Figure, left: int, right: int
) -> Iterator[str]:
    points = [point for each in series for point in each]
    values = list(dict.fromkeys(point.value for point in points))
    across = scale(-0.3, len(values) - 0.7, left, right)
    # An axis from zero keeps a small difference small.
    most = max(figure for point in points for figure in of(point))
    step = tick_step(most, 5)
    ticks = range(math.ceil(most / step) + 1)
    up = scale(0, ticks[-1] * step, _BOTTOM, _TOP)
    yield text(left, _TOP - 12, name, "start", MUTED)
    yield text((left + right) / 2, _BOTTOM + 34, points[0].parameter, "middle", MUTED)
    for tick in ticks:
        yield line(left, up(tick * step), right, up(tick * step), GRID)
        yield text(left - 6, up(tick * step) + 4, f"{tick * step:,}", "end", MUTED)
    for place in range(0, len(values), math.ceil(len(values) / _MAX_TICKS)):
        yield text(across(place), _BOTTOM + 17, str(values[place]), "middle", MUTED)
    for index, each in enumerate(series):
        places = [(across(values.index(point.value)), of(point)) for point in each]
        for (x1, (y1, *_)), (x2, (y2, *_)) in pairwise(places):
            yield line(x1, up(y1), x2, up(y2), colour_of(index))
        for x, (value, *spread) in places:
            if spread and spread[0] != spread[1]:
                yield line(x, up(spread[0]), x, up(spread[1]), colour_of(index))
            yield mark(index, x, up(value), f"{each[0].series}: {value:,.0f}")
