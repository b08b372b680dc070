"""What was alive over the time of a run, and which lines had made it."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import Any

from attrs import asdict, frozen

from l0lab.results.finding import line_as_data, own_line
from l0sim import Call, Census, Gauge, Location, LogLine, Measure

_MAX_SHARES = 3
_MAX_NAMED = 64
"""To name a native stack is slow, so only those that made the most are looked at."""
_PARTS = 8
_MANY, _FEW, _LARGE_BYTES = 100, 8, 2**26


@frozen
class Share:
    """How much of a peak one line had made. In a log, it is a function from its first line on."""

    amount: int
    function: str
    place: str
    source: Location | None

    def as_data(self) -> dict[str, Any]:
        return asdict(self, recurse=False) | {"source": line_as_data(self.source)}


@frozen(kw_only=True)
class Series:
    """One measure over time. The fields are the keys of its JSON."""

    holder: str
    """`program` for what it holds of UR, or `driver`."""
    kind: str
    """Such as `event`, `usm`, `buffer` or `allocation`."""
    unit: str
    """`objects` or `bytes`."""
    peak: int
    """The highest level."""
    peak_at_ns: int
    """When that was first reached."""
    at_end: int
    """What was left."""
    piles_up: bool
    """Whether it set a new high in four of the run's eighths, and reached 100 objects, or 8 with 64
    MiB. That may well be meant, so it is no finding.
    """
    made_by: list[Share]
    """The three lines that had made most of the peak: `amount`, `function`, `place`, `source`."""
    step_ns: int
    """The simulated time that each sample stands for."""
    samples: list[int]
    """The highest level in each step, from time zero. There are at most 64."""

    def as_data(self) -> dict[str, Any]:
        return asdict(self, recurse=False) | {"made_by": [each.as_data() for each in self.made_by]}


def series_of(census: Census) -> list[Series]:
    gauges = census.gauges()
    in_order = sorted(gauges, key=_order)
    return [_series(each, gauges[each], _piles_up(each, gauges)) for each in in_order]


def highest_of(runs: Iterable[Iterable[Series]]) -> list[Series]:
    """Return each measure as it was in the run that had the most of it."""
    highest: dict[tuple[str, str, str], Series] = {}
    for series in (each for run in runs for each in run):
        key = series.holder, series.kind, series.unit
        highest[key] = max(highest.get(key, series), series, key=lambda each: each.peak)
    return sorted(highest.values(), key=_order)


def _order(each: Measure | Series) -> tuple[bool, str, bool]:
    return each.holder == "driver", each.kind, each.unit == "bytes"


def _series(measure: Measure, gauge: Gauge, piles_up: bool) -> Series:
    return Series(
        **measure._asdict(),
        peak=gauge.peak,
        peak_at_ns=gauge.peak_at_ns,
        at_end=gauge.level,
        piles_up=piles_up,
        made_by=_shares(gauge),
        step_ns=gauge.step_ns,
        samples=list(gauge.highs),
    )


def _shares(gauge: Gauge) -> list[Share]:
    """An adapter reuses the driver's objects, so each has the line that first needed it."""
    by_call: Counter[Call] = Counter()
    in_a_log: dict[str, Call] = {}
    made = [(Call(f, None, where), had) for (f, where), had in gauge.makers_of_the_peak.items()]
    for call, amount in sorted(made, key=lambda each: _line_of_a_log(each[0])):
        is_logged = isinstance(call.where, LogLine)
        by_call[in_a_log.setdefault(call.function, call) if is_logged else call] += amount
    by_line: Counter[tuple[str, str, Location | None]] = Counter()
    for call, amount in by_call.most_common(_MAX_NAMED):
        by_line[call.function, str(call.location), own_line(call.location)] += amount
    ranked = sorted(by_line.items(), key=lambda each: (-each[1], each[0][:2]))
    return [Share(amount, *line) for line, amount in ranked[:_MAX_SHARES]]


def _line_of_a_log(call: Call) -> int:
    return call.where.line if isinstance(call.where, LogLine) else 0


def _piles_up(measure: Measure, gauges: dict[Measure, Gauge]) -> bool:
    # An adapter keeps the driver's objects for a while, and the growth check judges that.
    if measure.holder == "driver" and any(each.holder == "program" for each in gauges):
        return False
    objects = gauges.get(measure._replace(unit="objects"), Gauge())
    size = gauges.get(measure._replace(unit="bytes"), Gauge())
    is_much = objects.peak >= (_FEW if size.peak >= _LARGE_BYTES else _MANY)
    return is_much and _keeps_rising(objects) and _keeps_rising(gauges[measure])


def _keeps_rising(gauge: Gauge) -> bool:
    """Whether half of the run's parts each set a new high by a good margin."""
    so_far = list(accumulate(gauge.highs, max))
    ends = [so_far[(len(so_far) - 1) * part // _PARTS] for part in range(_PARTS + 1)]
    margin = gauge.peak / _PARTS / 4
    return sum(after - before >= margin for before, after in pairwise(ends)) >= _PARTS // 2
