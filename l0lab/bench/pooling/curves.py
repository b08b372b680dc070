"""Time and memory against the first parameter of `--vary`."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import geometric_mean

from attrs import frozen

from adapter.pooling.arguments import Value, spelt
from l0lab.bench.pooling.plan import Entrant
from l0lab.bench.pooling.results import Result
from l0lab.bench.pooling.study import Study


@frozen(kw_only=True)
class CurvePoint:
    """One strategy at one value, over the workloads. The fields are keys of the report."""

    adapter: str
    series: str
    """The strategy, with its other arguments."""
    parameter: str
    value: Value
    disqualified: bool
    host_ns_per_command: float
    """As ranked, and a geometric mean. So are the next three."""
    host_ns_low: float
    host_ns_high: float
    total_ns_per_command: float
    peak_events: int
    """A sum, as is the next."""
    peak_pool_bytes: int


def curves(study: Study, adapter: str) -> list[CurvePoint]:
    """Return the points, series by series."""
    plan = study.plan
    if not plan.varied:
        return []
    parameter, values = next(iter(plan.varied.items()))
    groups: defaultdict[str, defaultdict[int, list[Result]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for name in plan.strategies_on(adapter):
        strategy = plan.strategies.get(name) or Entrant(name, {}, {})
        others = {key: value for key, value in strategy.arguments.items() if key != parameter}
        for result in study.row(adapter, name):
            both = strategy, plan.workloads[result.workload]
            given = {each.arguments[parameter] for each in both if parameter in each.arguments}
            if len(given) == 1 and (value := given.pop()) in values:
                groups[spelt(strategy.base, others)][values.index(value)].append(result)
    return [
        _point(study, series, parameter, values[place], results)
        for series, by_place in groups.items()
        for place, results in sorted(by_place.items())
    ]


def _point(
    study: Study, series: str, parameter: str, value: Value, results: Sequence[Result]
) -> CurvePoint:
    adapter = results[0].adapter
    runs = list(map(geometric_mean, zip(*map(study.times_ns, results), strict=True)))
    totals = (max(run.total_ns_per_command, 1) for r in results for run in study.runs(r))
    return CurvePoint(
        adapter=adapter,
        series=series,
        parameter=parameter,
        value=value,
        disqualified=(adapter, results[0].strategy) in study.faults,
        host_ns_per_command=round(geometric_mean(runs), 1),
        host_ns_low=round(min(runs), 1),
        host_ns_high=round(max(runs), 1),
        total_ns_per_command=round(geometric_mean(totals), 1),
        peak_events=sum(result.peak_events for result in results),
        peak_pool_bytes=sum(result.peak_pool_bytes for result in results),
    )
