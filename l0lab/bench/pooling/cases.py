"""One run of one strategy on one workload, and its figures."""

import math
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import chdir, redirect_stdout

from attrs import evolve, frozen

from l0lab.bench.pooling.meter import Cost, Meter
from l0lab.bench.pooling.probes import PROBES
from l0lab.bench.pooling.sweep import PROFILE, Point
from l0lab.bench.pooling.workloads import PERIODS, WORKLOADS
from l0lab.replay.logs import replay
from l0lab.replay.reading import Log
from l0lab.reports.text import events_created
from l0lab.results.coverage import Check
from l0lab.results.run import Run
from l0lab.running.child import in_child, needs_a_child
from l0lab.running.runner import run_scenario, users_code
from l0lab.running.scripts import ScriptFile
from l0lab.running.setup import Setup
from l0sim import DEFAULT_DEVICE, Profile, load_profile

BUILT_IN = "built-in"
"""The strategy of a build, which is whatever its C++ does."""


@frozen(kw_only=True)
class Case:
    adapter: str
    workload: str
    """A built-in workload, a probe, or the path of a script or a log."""
    contents: ScriptFile | Log | None = None
    """What that file held. A worker elsewhere may have another, as it may of the profile."""
    strategy: str
    point: Point = PROFILE
    device: str | None = None
    profile: Profile | None = None
    env: Mapping[str, str]
    scale: int = 1


@frozen(kw_only=True)
class Result:
    """The fields are the keys of the report. Figures per command leave out the warm-up."""

    adapter: str
    workload: str
    strategy: str
    costs: str
    commands: int
    host_ns_per_command: float
    host_ns_p50: float
    host_ns_p99: float
    cold_ns_per_command: float
    """The mean with the warm-up."""
    lock_wait_ns_per_command: float
    driver_calls_per_command: float
    hit_rate: float | None
    events_created: int
    peak_events: int
    peak_needed: int
    peak_pools: int
    pools_needed: int
    errors: list[str]
    ze_calls: dict[str, int]
    ran_to_its_end: bool = True


def measure(case: Case) -> Result:
    def metered(outer: Setup) -> Result:
        meter = Meter()
        return _result(case, meter, _run(case, meter, outer))

    setup = Setup(adapter=case.adapter)
    with redirect_stdout(sys.stderr), users_code(), chdir(os.curdir):
        # The meter has to be in the process that has the library.
        result = in_child(metered, setup) if needs_a_child(setup) else metered(setup)
    return _result(case, Meter(), result) if isinstance(result, Run) else result


def _result(case: Case, meter: Meter, run: Run) -> Result:
    warm = meter.commands[len(meter.commands) // PERIODS :]
    mean, times = _mean(warm), sorted(command.host_ns for command in warm) or [0.0]
    return Result(
        adapter=case.adapter,
        workload=case.workload,
        strategy=case.strategy,
        costs=case.point.name,
        commands=len(meter.commands),
        host_ns_per_command=round(mean.host_ns, 1),
        host_ns_p50=_percentile(times, 50),
        host_ns_p99=_percentile(times, 99),
        cold_ns_per_command=round(_mean(meter.commands).host_ns, 1),
        lock_wait_ns_per_command=round(mean.lock_wait_ns, 1),
        driver_calls_per_command=round(mean.driver_calls, 2),
        hit_rate=round(mean.hits / mean.signals, 3) if mean.signals else None,
        events_created=events_created(run),
        peak_events=run.peak_live.get("event", 0),
        peak_needed=meter.peak_needed,
        peak_pools=run.peak_live.get("event_pool", 0),
        pools_needed=meter.pools_needed,
        errors=[f"{error.rule}: {error.message}" for error in run.errors],
        ze_calls=run.ze_calls,
        ran_to_its_end=Check.LEAKS in run.coverage.checks,
    )


def _run(case: Case, meter: Meter, outer: Setup) -> Run:
    def setup_on(own: Setup, cards: int = 1) -> Setup:
        setup = (
            own
            | outer
            | Setup(
                env=case.env,
                device=case.device,
                schedule="timed",
                pool=None if case.strategy == BUILT_IN else case.strategy,
                observers=(meter.attach,),
            )
        )
        profile = case.point.apply(case.profile or load_profile(setup.device or DEFAULT_DEVICE))
        return evolve(setup, profile=evolve(profile, cards=max(cards, profile.cards)))

    if workload := (WORKLOADS | PROBES).get(case.workload):
        body, periods = workload.body, PERIODS * (1 if case.workload in PROBES else case.scale)
        setup = setup_on(Setup(env=workload.env), workload.cards)
        return run_scenario(lambda sim: body(sim, periods), setup)
    if isinstance(case.contents, ScriptFile):
        scenario, own = case.contents.load()
        return run_scenario(scenario, setup_on(own))
    assert case.contents is not None
    return replay(case.contents, setup_on(Setup()))


def _mean(commands: Sequence[Cost]) -> Cost:
    mean = Cost()
    for command in commands:
        mean.add(command, 1 / len(commands))
    return mean


def _percentile(ordered: Sequence[float], percent: int) -> float:
    return round(ordered[math.ceil(len(ordered) * percent / 100) - 1], 1)
