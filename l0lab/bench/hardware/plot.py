"""Simulated against measured times, as SVG, beside the errors that so wide a scale hides."""

import math
from collections.abc import Callable, Iterator, Sequence

from l0lab.bench.hardware.families import ADAPTERS
from l0lab.bench.hardware.simulation import Outcome
from l0lab.reports.svg import GRID, MUTED, figure, line, mark, scale, text

_WIDTH, _HEIGHT, _TOP, _BOTTOM = 940, 480, 62, 402
_TIMES, _ERRORS = (70, 410), (500, 910)
_LEGEND = "Level Zero", "v1", "v2"
_ERROR_STEP = 0.05


def comparison_plot(
    fitted: Sequence[Outcome], left_out: Sequence[Outcome], worst: Sequence[int]
) -> str:
    """Plot measured cases. The rows `worst` are numbered from 1."""
    powers = [math.log10(each.case.measured_us or 1) for each in fitted]
    decades = range(math.floor(min(powers)), math.ceil(max(powers)) + 1)
    parts = [
        *_times(fitted, powers, decades),
        *_errors(fitted, left_out, powers, decades, worst),
    ]
    for index, name in enumerate(_LEGEND):
        left = _TIMES[0] + 110 * index
        parts += [
            mark(index + 1, left, _HEIGHT - 18, name),
            text(left + 11, _HEIGHT - 14, name, "start"),
        ]
    note = "A line ends at the error when its row is left out of the fit"
    parts.append(text(_ERRORS[0], _HEIGHT - 14, note, "start", MUTED))
    return figure("The pvc profile against published measurements", _WIDTH, _HEIGHT, parts)


def _times(fitted: Sequence[Outcome], powers: Sequence[float], decades: range) -> Iterator[str]:
    x, y = scale(decades[0], decades[-1], *_TIMES), scale(decades[0], decades[-1], _BOTTOM, _TOP)
    yield from _axes("Simulated time, us", x, decades)
    for decade in decades:
        yield _level(_TIMES, y(decade), _decade(decade))
    yield line(_TIMES[0], _BOTTOM, _TIMES[1], _TOP, MUTED)
    for each, power in zip(fitted, powers, strict=True):
        yield _point(each, x(power), y(math.log10(each.simulated_us)))


def _errors(
    fitted: Sequence[Outcome],
    left_out: Sequence[Outcome],
    powers: Sequence[float],
    decades: range,
    worst: Sequence[int],
) -> Iterator[str]:
    steps = math.ceil(max(abs(each.error or 0) for each in (*fitted, *left_out)) / _ERROR_STEP)
    x = scale(decades[0], decades[-1], *_ERRORS)
    y = scale(-steps * _ERROR_STEP, steps * _ERROR_STEP, _BOTTOM, _TOP)
    yield from _axes("Error of the simulated time", x, decades)
    for step in range(-steps, steps + 1):
        yield _level(_ERRORS, y(step * _ERROR_STEP), f"{step * _ERROR_STEP:+.0%}" if step else "0")
    yield line(_ERRORS[0], y(0), _ERRORS[1], y(0), MUTED)
    for row, (each, alone, power) in enumerate(zip(fitted, left_out, powers, strict=True)):
        start, end = y(each.error or 0), y(alone.error or 0)
        yield line(x(power), start, x(power), end, MUTED)
        yield _point(each, x(power), start)
        if row in worst:
            yield text(
                x(power), end + (14 if end > start else -5), str(worst.index(row) + 1), "middle"
            )


def _axes(heading: str, x: Callable[[float], float], decades: range) -> Iterator[str]:
    left, right = x(decades[0]), x(decades[-1])
    yield text(left, _TOP - 12, heading, "start", MUTED)
    yield text((left + right) / 2, _BOTTOM + 38, "Measured time, us", "middle", MUTED)
    for power in decades:
        yield line(x(power), _TOP, x(power), _BOTTOM + 4, GRID)
        yield text(x(power), _BOTTOM + 18, _decade(power), "middle", MUTED)


def _level(span: tuple[int, int], y: float, label: str) -> str:
    return line(span[0] - 4, y, span[1], y, GRID) + text(span[0] - 8, y + 4, label, "end", MUTED)


def _decade(power: int) -> str:
    return f"{10**power:,}"


def _point(each: Outcome, x: float, y: float) -> str:
    case = each.case
    return mark(ADAPTERS.index(case.adapter) + 1, x, y, f"{case.benchmark} {case.parameters}")
