"""Carries out the runs of a benchmark."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from attrs import define, evolve, field

from adapter.pooling.registry import is_built_in
from l0lab.bench.pooling import probes
from l0lab.bench.pooling.cases import BUILT_IN, Case, measure
from l0lab.bench.pooling.durations import JITTERS
from l0lab.bench.pooling.plan import UPSTREAM, Plan, own_strategy
from l0lab.bench.pooling.results import Result, rule_of
from l0lab.bench.pooling.sweep import PROFILE, Point
from l0lab.executors import Executor
from l0lab.reports.progress import Progress
from l0lab.running.adapter_names import python_adapter
from l0sim import InputError, load_profile

_SEEDS = 10
_SEEDS_IF_BUILT_IN = 1  # The test suite searches those further.

Runs = list[tuple[Case, Result]]


@define(slots=False)
class Study:
    plan: Plan
    results: list[Result] = field(factory=list)
    jittered: dict[tuple[str, str, str], list[Result]] = field(factory=dict)
    """By adapter, workload and strategy."""
    faults: dict[tuple[str, str], str] = field(factory=dict)
    """The first error of each strategy and where it showed, by adapter and strategy."""
    caveats: dict[tuple[str, str], str] = field(factory=dict)
    """The same, for a fault that leaves the ranking as it is."""
    inherited: dict[tuple[str, str], list[str]] = field(factory=dict)
    """By adapter and workload: the rules that a release or the user's program breaks even with
    upstream's strategy. They are left out of the results' errors."""
    unsearched: list[tuple[str, str]] = field(factory=list)
    """The adapters and probes that could show no race, as upstream's strategy fails there too."""

    def get(
        self, adapter: str, workload: str, strategy: str, point: Point = PROFILE
    ) -> Result | None:
        return self._index.get((adapter, workload, strategy, point.name))

    def row(self, adapter: str, strategy: str, point: Point = PROFILE) -> list[Result]:
        """Return the result of each workload that was run."""
        names = self.plan.workloads_on[adapter]
        return [result for name in names if (result := self.get(adapter, name, strategy, point))]

    def safe(self, adapter: str) -> list[str]:
        strategies = self.plan.strategies_on(adapter)
        return [name for name in strategies if (adapter, name) not in self.faults]

    def warms_up(self, adapter: str, workload: str) -> bool:
        own = self.get(adapter, workload, own_strategy(adapter))
        return own is not None and own.warms_up

    def time_ns(self, result: Result) -> float:
        """Return the figure that a run is ranked by. One that failed at once has no time."""
        is_warm = self.warms_up(result.adapter, result.workload)
        return max(result.host_ns_per_command if is_warm else result.total_ns_per_command, 1)

    def runs(self, result: Result) -> list[Result]:
        """Return the plain run and then each jittered one, which with one thread are all alike."""
        return [result, *self.jittered.get(_place(result), [result] * JITTERS)]

    def times_ns(self, result: Result) -> list[float]:
        return list(map(self.time_ns, self.runs(result)))

    @cached_property
    def _index(self) -> dict[tuple[str, str, str, str], Result]:
        return {(r.adapter, r.workload, r.strategy, r.costs): r for r in self.results}


def run_study(plan: Plan, executor: Executor) -> Study:
    study = Study(plan)
    cases = list(_cases(plan))
    first = _measure_all(cases, executor, "runs")
    study.inherited = _inherited(first)
    timed = _judge(study, first)
    for case, result in timed:
        if case.strategy == own_strategy(case.adapter) and not (result.commands or result.errors):
            raise InputError(f"{case.workload} enqueues no command, so there is nothing to time")
    _search_for_races(study, cases, executor)

    again, unchanged = [], []
    for case, result in timed:
        is_unsafe = (case.adapter, case.strategy) in study.faults
        if case.strategy == BUILT_IN or (is_unsafe and case.strategy != own_strategy(case.adapter)):
            continue
        # To save time, the built-in ones are checked only at the profile's costs.
        checked = evolve(case, checks=not is_built_in(case.strategy))
        again += [evolve(checked, jitter=n + 1) for n in range(JITTERS * (result.threads > 1))]
        for point in plan.choices.points[1:]:
            if point.affects(result.ze_calls):
                again.append(evolve(checked, point=point))
            else:
                unchanged.append(evolve(result, costs=point.name))
    swept = []
    for case, result in _judge(study, _measure_all(again, executor, "runs at other costs")):
        if case.jitter:
            study.jittered.setdefault(_place(result), []).append(result)
        else:
            swept.append(result)
    study.results = [_with_spread(study, result) for _, result in timed] + unchanged + swept
    return study


def _cases(plan: Plan) -> Iterable[Case]:
    choices = plan.choices
    profile = load_profile(choices.device) if choices.device else None
    for adapter, names in plan.workloads_on.items():
        for name in (*names, *(probes.TIMED if adapter in plan.ranked else ())):
            workload = plan.workloads.get(name)
            for strategy in plan.strategies_on(adapter):
                yield Case(
                    adapter=adapter,
                    workload=name,
                    contents=workload.contents if workload else None,
                    arguments=workload.arguments if workload else {},
                    is_recorded=name == choices.recorded,
                    strategy=strategy,
                    device=choices.device,
                    profile=profile,
                    env=choices.env,
                    scale=choices.scale,
                )


def _search_for_races(study: Study, cases: Sequence[Case], executor: Executor) -> None:
    """A preset's own races would show now and then, so this is done on its plain adapter."""
    users = not all(map(is_built_in, study.plan.strategies))
    presets: defaultdict[str, list[str]] = defaultdict(list)
    for adapter in study.plan.ranked:
        presets[python_adapter(adapter) or adapter].append(adapter)
    searches = []
    for plain in presets:
        for name, strategy in study.plan.strategies.items():
            is_suspect = not is_built_in(strategy.base) or (users and name == UPSTREAM[plain])
            base = evolve(cases[0], adapter=plain, strategy=name, contents=None, arguments={})
            searches += [
                evolve(base, workload=probe, schedule=schedule)
                for probe, schedule in probes.searched(_SEEDS if is_suspect else _SEEDS_IF_BUILT_IN)
            ]
    runs = _measure_all(searches, executor, "schedules")
    # Some variables, such as that for a single thread, make the adapter itself fail these.
    unfair = {(c.adapter, c.workload) for c, r in runs if r.errors and _is_upstreams(c)}
    study.unsearched = [(on, probe) for plain, probe in sorted(unfair) for on in presets[plain]]
    for case, result in runs:
        if result.errors and (case.adapter, case.workload) not in unfair:
            found = study.caveats if case.workload == probes.AT_A_QUEUES_END else study.faults
            for adapter in presets[case.adapter]:
                found.setdefault((adapter, case.strategy), _told(result.errors[0], case))


def _is_upstreams(case: Case) -> bool:
    return case.strategy == own_strategy(case.adapter)


def _inherited(runs: Runs) -> dict[tuple[str, str], list[str]]:
    inherited = {}
    for case, result in runs:
        if case.adapter in UPSTREAM:
            rules = result.programs_rules if case.contents else []
        else:
            rules = sorted(set(map(rule_of, result.errors)))
        # A build has no other strategy, and the figures of a run that was cut short say nothing.
        if rules and _is_upstreams(case) and (result.ran_to_its_end or case.strategy != BUILT_IN):
            inherited[case.adapter, case.workload] = rules
    return inherited


def _judge(study: Study, runs: Runs) -> Runs:
    """Note each strategy's faults. Return the runs but the probes, with only their own errors."""
    judged = []
    for case, result in runs:
        excused = study.inherited.get((case.adapter, case.workload), ())
        errors = [error for error in result.errors if rule_of(error) not in excused]
        if errors:
            study.faults.setdefault((case.adapter, case.strategy), _told(errors[0], case))
        if case.workload in study.plan.workloads:
            judged.append((case, evolve(result, errors=errors)))
    return judged


def _told(error: str, case: Case) -> str:
    schedule = f", under {case.schedule}" * (case.schedule != "timed")
    return f"{error} (in {case.workload}{schedule})"


def _place(result: Result) -> tuple[str, str, str]:
    return result.adapter, result.workload, result.strategy


def _with_spread(study: Study, result: Result) -> Result:
    if not (runs := study.jittered.get(_place(result))):
        return result
    times = [each.host_ns_per_command for each in (result, *runs)]
    return evolve(result, host_ns_low=min(times), host_ns_high=max(times))


def _measure_all(cases: Sequence[Case], executor: Executor, noun: str) -> Runs:
    results = []
    with Progress(noun, len(cases)) as progress:
        for result in executor.map(measure, cases):
            results.append(result)
            progress.advance()
    return list(zip(cases, results, strict=True))
