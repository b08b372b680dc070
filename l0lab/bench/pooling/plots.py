"""The plot of a ranking, as SVG: host time across the sweep, beside the events held."""

import math
from collections.abc import Iterator, Sequence

from l0lab.bench.pooling.plan import own_strategy
from l0lab.bench.pooling.ranking import Standing
from l0lab.reports.svg import GRID, INK, MUTED, box, line, mark, scale, stacked, text, tick_step

_WIDTH, _TOP, _ROW, _FOOT = 940, 40, 30, 62
_TIME_LEFT, _TIME_RIGHT, _EVENTS_LEFT, _EVENTS_RIGHT = 200, 610, 660, 880
_MAX_NAME = 27
_STRIPES = "#f4f6f8", "#fff"
_MARK_OFFSETS = 0, -8, -8, 8, 8, -8


def ranking_plot(rankings: Sequence[Sequence[Standing]]) -> str:
    """Draw one ranking below another."""
    return stacked("Pooling strategies, simulated", _WIDTH, map(_ranking, rankings))


def _ranking(standings: Sequence[Standing]) -> tuple[int, list[str]]:
    bottom = _TOP + _ROW * len(standings)
    parts = [text(12, _TOP - 12, f"On {standings[0].adapter}", "start", style='font-weight="600"')]
    for row, each in enumerate(standings):
        name = each.strategy.rpartition(":")[2]
        if len(name) > _MAX_NAME:
            name = name[: _MAX_NAME - 1] + "…"
        parts.append(box(8, _TOP + row * _ROW, _WIDTH - 16, _ROW, _STRIPES[row % 2]))
        parts.append(text(_TIME_LEFT - 12, _middle(row) + 4, name, "end"))
    parts += [*_times(standings, bottom), *_events(standings, bottom)]
    return bottom + _FOOT, parts


def _times(standings: Sequence[Standing], bottom: int) -> Iterator[str]:
    values = [1.0, *(time for each in standings for time in each.relative_time.values())]
    step = tick_step(max(values) - min(values), 7, least_power=-2)
    first, last = math.ceil(min(values) / step) - 1, math.floor(max(values) / step) + 1
    x = scale(first * step, last * step, _TIME_LEFT, _TIME_RIGHT)
    heading = f"Host time relative to {own_strategy(standings[0].adapter)} (less is better)"
    yield text(_TIME_LEFT, _TOP - 12, heading, "start", MUTED)
    for tick in range(first, last + 1):
        yield _gridline(x(tick * step), bottom, f"{tick * step:.4g}")
    yield line(x(1), _TOP, x(1), bottom, MUTED)
    for row, each in enumerate(standings):
        y, times = _middle(row), each.relative_time
        if each.disqualified:
            rule = each.disqualified.partition(":")[0]
            width = _TIME_RIGHT - _TIME_LEFT + 2
            yield box(_TIME_LEFT - 1, y - _ROW / 2, width, _ROW, _STRIPES[row % 2])
            yield text(_TIME_LEFT + 6, y + 4, f"disqualified by {rule}", "start", "#a32020")
            continue
        yield line(x(min(times.values())), y, x(max(times.values())), y, INK)
        for index, (costs, time) in enumerate(times.items()):
            yield mark(index, x(time), y + _MARK_OFFSETS[index], f"{costs}: {time:.3f}")
    left = 60
    for index, costs in enumerate(standings[0].relative_time):
        yield mark(index, left + 6, bottom + 42, costs)
        yield text(left + 17, bottom + 46, costs, "start")
        left += 36 + 7 * len(costs)


def _events(standings: Sequence[Standing], bottom: int) -> Iterator[str]:
    needed = max(each.peak_needed for each in standings)
    most = max(1, needed, *(each.peak_events for each in standings))
    x = scale(0, most, _EVENTS_LEFT, _EVENTS_RIGHT)
    yield text(_EVENTS_LEFT, _TOP - 12, "Peak events, summed over workloads", "start", MUTED)
    for row, each in enumerate(standings):
        y, end = _middle(row), x(each.peak_events)
        colour = "#c3c9d1" if each.disqualified else "#5b8db8"
        yield box(_EVENTS_LEFT, y - 8, end - _EVENTS_LEFT, 16, colour)
        yield text(max(end, x(needed)) + 6, y + 4, f"{each.peak_events:,}", "start")
    yield line(x(needed), _TOP, x(needed), bottom + 4, INK)
    yield text(x(needed) - 12, bottom + 17, f"{needed:,} needed", "start", MUTED)


def _middle(row: int) -> float:
    return _TOP + (row + 0.5) * _ROW


def _gridline(x: float, bottom: int, label: str) -> str:
    return line(x, _TOP, x, bottom + 4, GRID) + text(x, bottom + 17, label, "middle", MUTED)
