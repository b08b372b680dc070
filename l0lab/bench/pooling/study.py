"""Plans the runs of a benchmark, and carries them out."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import chdir, redirect_stdout
from functools import cached_property

from attrs import define, evolve, field, frozen

from adapter.assembly import OTHER_FORMS
from adapter.intel.builds import find_build
from adapter.intel.releases import names_a_build
from adapter.pooling.registry import STRATEGIES, load_strategy
from l0lab.bench.pooling.cases import BUILT_IN, Case, Result, measure
from l0lab.bench.pooling.probes import PROBES
from l0lab.bench.pooling.sweep import PROFILE, SWEEP, Point
from l0lab.bench.pooling.workloads import WORKLOADS
from l0lab.executors import Executor
from l0lab.replay.reading import Log, read_log
from l0lab.reports.progress import Progress
from l0lab.running.adapter_names import python_adapter
from l0lab.running.runner import users_code
from l0lab.running.scripts import ScriptFile
from l0sim import DEFAULT_DEVICE, InputError, load_profile

UPSTREAM = {"v1": "keyed-fifo", "v2": "queue-pools"}
"""Each adapter's own strategy."""

Inherited = dict[tuple[str, str], list[str]]
"""By preset and workload: the rules that the release breaks even with upstream's strategy."""


def own_strategy(adapter: str) -> str:
    """Return the strategy that the others are measured against, on a preset as on its adapter."""
    if names_a_build(adapter):
        return BUILT_IN
    return UPSTREAM[python_adapter(adapter) or adapter]


@frozen(kw_only=True)
class Plan:
    """What the options of the same names hold. An empty choice means all that are built in."""

    adapters: Sequence[str] = ()
    workloads: Sequence[str] = ()
    pools: Sequence[str] = ()
    device: str | None = None
    env: Mapping[str, str] = field(factory=dict)
    scale: int = 1
    sweep: bool = True

    @property
    def device_name(self) -> str:
        return self.device or DEFAULT_DEVICE

    @property
    def points(self) -> tuple[Point, ...]:
        return (PROFILE, *SWEEP) if self.sweep else (PROFILE,)

    def strategies_on(self, adapter: str) -> list[str]:
        """Upstream's two always run, as the others are measured against them."""
        if names_a_build(adapter):
            return [BUILT_IN]
        named = {*self.pools} & {*STRATEGIES} or {*STRATEGIES}
        built_in = [name for name in STRATEGIES if name in named or name in UPSTREAM.values()]
        return list(dict.fromkeys([*built_in, *self.pools]))


@define(slots=False)
class Study:
    plan: Plan
    workloads: dict[str, list[str]]
    """By adapter."""
    results: list[Result]
    faults: dict[tuple[str, str], Result]
    """The first run with an error finding, by adapter and strategy."""
    inherited: Inherited
    """These rules are left out of the results' errors."""

    def get(
        self, adapter: str, workload: str, strategy: str, point: Point = PROFILE
    ) -> Result | None:
        return self._index.get((adapter, workload, strategy, point.name))

    @property
    def ranked(self) -> list[str]:
        """The adapters on which strategies were compared."""
        return [adapter for adapter in self.workloads if adapter not in self.builds]

    @property
    def builds(self) -> list[str]:
        return list(filter(names_a_build, self.workloads))

    def row(self, adapter: str, strategy: str, point: Point = PROFILE) -> list[Result]:
        """Return the result of each workload that was run."""
        found = (self.get(adapter, name, strategy, point) for name in self.workloads[adapter])
        return [result for result in found if result]

    @cached_property
    def _index(self) -> dict[tuple[str, str, str, str], Result]:
        return {(r.adapter, r.workload, r.strategy, r.costs): r for r in self.results}


def read_workloads(plan: Plan) -> dict[str, ScriptFile | Log]:
    """Return the contents of those workloads that are files."""
    files: dict[str, ScriptFile | Log] = {}
    for name in dict.fromkeys(plan.workloads):
        if name not in WORKLOADS:
            if name in PROBES or os.path.isdir(name) or not os.path.exists(name):
                raise InputError.unknown("workload", name, [*WORKLOADS, "a script or log file"])
            files[name] = ScriptFile.read(name) if name.lower().endswith(".py") else read_log(name)
    return files


def run_study(
    plan: Plan, executor: Executor, files: Mapping[str, ScriptFile | Log] | None = None
) -> Study:
    files = read_workloads(plan) if files is None else files
    workloads = _workloads_by_adapter(plan, files)
    profile = load_profile(plan.device) if plan.device else None
    with redirect_stdout(sys.stderr), users_code():
        for name in plan.pools:
            load_strategy(name)
    cases = [
        Case(
            adapter=adapter,
            workload=workload,
            contents=files.get(workload),
            strategy=strategy,
            device=plan.device,
            profile=profile,
            env=plan.env,
            scale=plan.scale,
        )
        for adapter, names in workloads.items()
        for workload in (*names, *(() if names_a_build(adapter) else PROBES))
        for strategy in plan.strategies_on(adapter)
    ]
    first = _measure_all(cases, executor, "runs")
    inherited = {
        (r.adapter, r.workload): sorted(set(map(_rule, r.errors)))
        for r in first
        if r.errors and r.adapter not in UPSTREAM and r.strategy == own_strategy(r.adapter)
        # A build has no other strategy, and the figures of a run that was cut short say nothing.
        if r.ran_to_its_end or r.strategy != BUILT_IN
    }
    first = _excused(first, inherited)
    timed = [pair for pair in zip(cases, first, strict=True) if pair[0].workload not in PROBES]
    for case, result in timed:
        if case.strategy == own_strategy(case.adapter) and not (result.commands or result.errors):
            raise InputError(f"{case.workload} enqueues no command, so there is nothing to time")
    faults = _first_faults(first)
    results = [result for _, result in timed]
    again = []
    for point in plan.points[1:]:
        for case, result in timed:
            if (case.adapter, case.strategy) in faults and case.strategy not in UPSTREAM.values():
                continue
            if point.affects(result.ze_calls):
                again.append(evolve(case, point=point))
            else:
                results.append(evolve(result, costs=point.name))
    swept = _excused(_measure_all(again, executor, "runs of the sweep"), inherited)
    return Study(plan, workloads, results + swept, _first_faults(swept) | faults, inherited)


def _rule(error: str) -> str:
    return error.partition(":")[0]


def _excused(results: Sequence[Result], inherited: Inherited) -> list[Result]:
    def own_errors(result: Result) -> list[str]:
        rules = inherited.get((result.adapter, result.workload), ())
        return [error for error in result.errors if _rule(error) not in rules]

    return [evolve(result, errors=own_errors(result)) for result in results]


def _measure_all(cases: Sequence[Case], executor: Executor, noun: str) -> list[Result]:
    results = []
    with Progress(noun, len(cases)) as progress:
        for result in executor.map(measure, cases):
            results.append(result)
            progress.advance()
    return results


def _first_faults(results: Sequence[Result]) -> dict[tuple[str, str], Result]:
    return {(r.adapter, r.strategy): r for r in reversed(results) if r.errors}


def _workloads_by_adapter(
    plan: Plan, files: Mapping[str, ScriptFile | Log]
) -> dict[str, list[str]]:
    for adapter in plan.adapters:
        if names_a_build(adapter):
            find_build(adapter)
        elif python_adapter(adapter) not in UPSTREAM:
            raise InputError.unknown("adapter", adapter, [*UPSTREAM, *OTHER_FORMS])
    if plan.pools and plan.adapters and all(map(names_a_build, plan.adapters)):
        raise InputError("--pool changes a Python adapter, and a build has its own cache")
    adapters = list(dict.fromkeys(plan.adapters or UPSTREAM))
    chosen: dict[str, list[str]] = {adapter: [] for adapter in adapters}
    for name in dict.fromkeys(plan.workloads or WORKLOADS):
        only = ""
        if isinstance(script := files.get(name), ScriptFile) and not plan.adapters:
            with redirect_stdout(sys.stderr), chdir(os.curdir):
                only = script.load().setup.adapter or ""
        for adapter in [only] if python_adapter(only) in UPSTREAM else adapters:
            chosen.setdefault(adapter, []).append(name)
    return {adapter: names for adapter, names in chosen.items() if names}
