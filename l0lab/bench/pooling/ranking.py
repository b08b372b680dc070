"""Ranks the safe strategies, and finds which differences survive jitter and the sweep."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from statistics import geometric_mean

from attrs import frozen

from l0lab.bench.pooling.plan import UPSTREAM, own_strategy
from l0lab.bench.pooling.results import Result
from l0lab.bench.pooling.study import Study
from l0lab.bench.pooling.sweep import PROFILE, Point

TIE = 0.005
"""Host times that are closer than this share count as equal."""
MEMORY_TIE = 0.02

Wins = set[tuple[str, str]]


@frozen(kw_only=True)
class Standing:
    """One strategy on one adapter, over all workloads. The fields are keys of the report."""

    adapter: str
    strategy: str
    disqualified: str | None
    caveat: str | None
    relative_time: dict[str, float]
    """By costs: the geometric mean of its host time over that of the adapter's own strategy."""
    spread: list[float]
    """The least and the most of that at the profile's costs, over jittered durations."""
    relative_end_to_end: float | None
    rank: dict[str, int]
    """By costs: its place. Strategies that tie share one, as in 1, 2, 2, 4."""
    peak_events: int
    """Summed over the workloads, as are the next three."""
    peak_needed: int
    peak_pool_bytes: int
    peak_mappings: int
    unbeaten: bool
    """Whether no other is as fast and as lean, and better in one of the two."""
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
    safe, own = study.safe(adapter), study.row(adapter, own_strategy(adapter))
    jittered = {name: _jittered(study, study.row(adapter, name), own) for name in safe}
    times = {PROFILE.name: {name: geometric_mean(jittered[name]) for name in safe}}
    wins = {PROFILE.name: _wins_in_every_run(jittered)}
    for point in study.plan.choices.points[1:]:
        times[point.name] = {name: _relative(study, adapter, name, point) for name in safe}
        wins[point.name] = _wins_beyond_the_spread(times[point.name], jittered)
    places = {costs: _places(times[costs], wins[costs]) for costs in times}
    memory = {name: _memory(study.row(adapter, name)) for name in safe}
    standings = []
    for name in study.plan.strategies_on(adapter):
        row, is_safe = study.row(adapter, name), name in safe
        beaten = [other for other in safe if (name, other) in wins[PROFILE.name]]
        upsets = {c: [other for other in beaten if (other, name) in wins[c]] for c in wins}
        extremes = [min(jittered[name]), max(jittered[name])] if is_safe else []
        standings.append(
            Standing(
                adapter=adapter,
                strategy=name,
                disqualified=study.faults.get((adapter, name)),
                caveat=study.caveats.get((adapter, name)),
                relative_time={c: round(times[c][name], 3) for c in times if is_safe},
                spread=[round(each, 3) for each in extremes],
                relative_end_to_end=_relative_end_to_end(study, row, own) if is_safe else None,
                rank={costs: places[costs][name] for costs in times if is_safe},
                peak_events=sum(result.peak_events for result in row),
                peak_needed=sum(result.peak_needed for result in row),
                peak_pool_bytes=sum(result.peak_pool_bytes for result in row),
                peak_mappings=sum(result.peak_mappings for result in row),
                unbeaten=is_safe and _is_unbeaten(name, memory, wins[PROFILE.name]),
                always_beats=[o for o in beaten if all((name, o) in w for w in wins.values())],
                overtaken_by={costs: others for costs, others in upsets.items() if others},
            )
        )
    return sorted(standings, key=lambda s: times[PROFILE.name].get(s.strategy, float("inf")))


def losses(study: Study, strategy: str) -> list[Loss]:
    """Return each run in which `strategy` is slower, or holds more, than one of upstream's."""
    found: list[Loss] = []
    for point in study.plan.choices.points:
        for adapter in study.plan.ranked:
            for own in study.row(adapter, strategy, point):
                for rival in UPSTREAM.values():
                    theirs = study.get(adapter, own.workload, rival, point)
                    if theirs and not theirs.errors and not own.errors:
                        found += _shortfalls(study, own, theirs)
    return found


def _shortfalls(study: Study, own: Result, theirs: Result) -> Iterator[Loss]:
    at_profile = (study.get(each.adapter, each.workload, each.strategy) for each in (own, theirs))
    runs = {each.strategy: study.times_ns(each) for each in at_profile if each}
    times = {each.strategy: study.time_ns(each) for each in (own, theirs)}
    is_plain = own.costs == PROFILE.name
    wins = _wins_in_every_run(runs) if is_plain else _wins_beyond_the_spread(times, runs)
    is_warm = study.warms_up(own.adapter, own.workload)
    time = "host_ns_per_command" if is_warm else "total_ns_per_command"
    figures = [time] * ((theirs.strategy, own.strategy) in wins)
    for figure in figures + ["peak_events"] * (own.peak_events > theirs.peak_events):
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


def _mean_ratios(
    rows: Sequence[Sequence[float]], references: Sequence[Sequence[float]]
) -> list[float]:
    """Each row is a workload, and each column a run. Return each run's geometric mean."""
    return [
        geometric_mean(a / b for a, b in zip(column, reference, strict=True))
        for column, reference in zip(
            zip(*rows, strict=True), zip(*references, strict=True), strict=True
        )
    ]


def _jittered(study: Study, row: Sequence[Result], own: Sequence[Result]) -> list[float]:
    return _mean_ratios(list(map(study.times_ns, row)), list(map(study.times_ns, own)))


def _relative(study: Study, adapter: str, strategy: str, point: Point) -> float:
    rows = study.row(adapter, strategy, point), study.row(adapter, own_strategy(adapter), point)
    return _mean_ratios(*([[study.time_ns(result)] for result in row] for row in rows))[0]


def _relative_end_to_end(study: Study, *rows: Sequence[Result]) -> float:
    times = ([[max(run.end_to_end_ns, 1) for run in study.runs(r)] for r in row] for row in rows)
    return round(geometric_mean(_mean_ratios(*times)), 3)


def _wins_in_every_run(runs: Mapping[str, Sequence[float]]) -> Wins:
    return {(a, b) for a, b in permutations(runs, 2) if min(_leads(runs, a, b)) > 1 + TIE}


def _wins_beyond_the_spread(
    times: Mapping[str, float], runs: Mapping[str, Sequence[float]]
) -> Wins:
    """The sweep has one run for each cost, which may be as far off as a jittered one was."""
    wins = set()
    for a, b in permutations(times, 2):
        leads = _leads(runs, a, b)
        if times[b] / times[a] > (1 + TIE) * (max(leads) / min(leads)) ** 0.5:
            wins.add((a, b))
    return wins


def _leads(runs: Mapping[str, Sequence[float]], a: str, b: str) -> list[float]:
    return [theirs / ours for ours, theirs in zip(runs[a], runs[b], strict=True)]


def _places(times: Mapping[str, float], wins: Wins) -> dict[str, int]:
    """A strategy shares the place above it if it ties with the fastest one there."""
    places, place, leader = {}, 0, None
    for position, name in enumerate(sorted(times, key=times.__getitem__), 1):
        if leader is None or (leader, name) in wins:
            place, leader = position, name
        places[name] = place
    return places


def _memory(row: Sequence[Result]) -> tuple[int, int]:
    return sum(r.peak_events for r in row), sum(r.peak_pool_bytes for r in row)


def _is_unbeaten(name: str, memory: Mapping[str, tuple[int, int]], wins: Wins) -> bool:
    def is_leaner_in_a_way(a: str, b: str) -> bool:
        return any(x * (1 + MEMORY_TIE) < y for x, y in zip(memory[a], memory[b], strict=True))

    def is_better_in_a_way(a: str, b: str) -> bool:
        return (a, b) in wins or is_leaner_in_a_way(a, b)

    return not any(
        is_better_in_a_way(other, name) and not is_better_in_a_way(name, other) for other in memory
    )
