"""Ranks the safe strategies, and finds which of the rankings survive the sweep."""

from collections.abc import Iterator, Mapping
from itertools import permutations
from statistics import geometric_mean

from attrs import frozen

from l0lab.bench.pooling.cases import Result
from l0lab.bench.pooling.study import UPSTREAM, Study, own_strategy
from l0lab.bench.pooling.sweep import PROFILE, Point

TIE = 0.005
"""Host times that are closer than this share count as equal."""


@frozen(kw_only=True)
class Standing:
    """One strategy on one adapter, over all workloads. The fields are keys of the report."""

    adapter: str
    strategy: str
    disqualified: str | None
    relative_time: dict[str, float]
    """By costs: the geometric mean of its host time over that of the adapter's own strategy."""
    rank: dict[str, int]
    """By costs: its place. Strategies that tie share one, as in 1, 2, 2, 4."""
    peak_events: int
    """Summed over the workloads, as is `peak_needed`."""
    peak_needed: int
    always_beats: list[str]
    overtaken_by: dict[str, list[str]]
    """By costs: the strategies that it beats at the profile's costs, and loses to here."""


@frozen(kw_only=True)
class Loss:
    """A run in which one of upstream's strategies did better."""

    adapter: str
    workload: str
    strategy: str
    costs: str
    rival: str
    figure: str
    value: float
    rivals_value: float


def rank(study: Study, adapter: str) -> list[Standing]:
    """Return the standings, fastest first and the disqualified last."""
    names, points = study.plan.strategies_on(adapter), study.plan.points
    safe = [name for name in names if (adapter, name) not in study.faults]
    times = {p.name: {name: _relative(study, adapter, name, p) for name in safe} for p in points}
    wins = {costs: _wins(each) for costs, each in times.items()}
    places = {costs: _places(each) for costs, each in times.items()}
    standings = []
    for name in names:
        fault, row = study.faults.get((adapter, name)), study.row(adapter, name)
        beaten = [other for other in safe if (name, other) in wins[PROFILE.name]]
        upsets = {c: [other for other in beaten if (other, name) in wins[c]] for c in wins}
        ranked = {} if fault else times
        standings.append(
            Standing(
                adapter=adapter,
                strategy=name,
                disqualified=f"{fault.errors[0]} (in {fault.workload})" if fault else None,
                relative_time={costs: round(times[costs][name], 3) for costs in ranked},
                rank={costs: places[costs][name] for costs in ranked},
                peak_events=sum(result.peak_events for result in row),
                peak_needed=sum(result.peak_needed for result in row),
                always_beats=[o for o in beaten if all((name, o) in w for w in wins.values())],
                overtaken_by={costs: others for costs, others in upsets.items() if others},
            )
        )
    return sorted(standings, key=lambda s: times[PROFILE.name].get(s.strategy, float("inf")))


def losses(study: Study, strategy: str) -> list[Loss]:
    """Return each run in which `strategy` is slower, or holds more, than one of upstream's."""
    found: list[Loss] = []
    for point in study.plan.points:
        for adapter in study.workloads:
            for own in study.row(adapter, strategy, point):
                for rival in UPSTREAM.values():
                    theirs = study.get(adapter, own.workload, rival, point)
                    if theirs and not theirs.errors and not own.errors:
                        found += _shortfalls(own, theirs)
    return found


def time_ratio(result: Result, reference: Result) -> float:
    # A run that failed before its first command has no time.
    return max(result.host_ns_per_command, 1) / max(reference.host_ns_per_command, 1)


def _shortfalls(own: Result, theirs: Result) -> Iterator[Loss]:
    for figure, slack in (("host_ns_per_command", TIE), ("peak_events", 0)):
        if getattr(own, figure) > getattr(theirs, figure) * (1 + slack):
            yield Loss(
                adapter=own.adapter,
                workload=own.workload,
                strategy=own.strategy,
                costs=own.costs,
                rival=theirs.strategy,
                figure=figure,
                value=getattr(own, figure),
                rivals_value=getattr(theirs, figure),
            )


def _relative(study: Study, adapter: str, strategy: str, point: Point) -> float:
    rows = study.row(adapter, strategy, point), study.row(adapter, own_strategy(adapter), point)
    return geometric_mean(map(time_ratio, *rows))


def _places(times: Mapping[str, float]) -> dict[str, int]:
    """A strategy shares the place above it if it ties with the fastest one there."""
    places, place, fastest = {}, 0, 0.0
    for position, name in enumerate(sorted(times, key=times.__getitem__), 1):
        if times[name] > fastest * (1 + TIE):
            place, fastest = position, times[name]
        places[name] = place
    return places


def _wins(times: Mapping[str, float]) -> set[tuple[str, str]]:
    return {(a, b) for a, b in permutations(times, 2) if times[a] * (1 + TIE) < times[b]}
