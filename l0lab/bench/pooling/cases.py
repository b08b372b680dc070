"""One run of one strategy on one workload."""

import os
import sys
from collections.abc import Mapping
from contextlib import chdir, redirect_stdout
from functools import partial

from attrs import evolve, field, frozen

from adapter.contract.rules import LEAK
from adapter.pooling.arguments import Arguments
from adapter.pooling.registry import is_built_in
from l0lab.bench.pooling.durations import jitter
from l0lab.bench.pooling.meter import Meter
from l0lab.bench.pooling.probes import PROBES
from l0lab.bench.pooling.results import Result, result_of
from l0lab.bench.pooling.sweep import PROFILE, Point
from l0lab.bench.pooling.workloads import WORKLOADS
from l0lab.bench.pooling.workloads.lanes import PERIODS
from l0lab.bench.pooling.workloads.recorded import recorded_log
from l0lab.replay.logs import replay
from l0lab.replay.reading import Log
from l0lab.results.run import Run
from l0lab.running.child import in_child_if_needed
from l0lab.running.runner import run_scenario, users_code
from l0lab.running.scripts import ScriptFile
from l0lab.running.setup import Setup
from l0sim import DEFAULT_DEVICE, InputError, Profile, load_profile

BUILT_IN = "built-in"
"""The strategy of a build, which is whatever its C++ does."""


@frozen(kw_only=True)
class Case:
    adapter: str
    workload: str
    """As it is shown: a built-in workload, a probe, or the path of a script or a log."""
    contents: ScriptFile | Log | None = None
    """What that file held. A worker elsewhere may have another, as it may of the profile."""
    arguments: Arguments = field(factory=dict)
    strategy: str
    point: Point = PROFILE
    device: str | None = None
    profile: Profile | None = None
    env: Mapping[str, str]
    is_recorded: bool = False
    """Whether l0sim made the log. Python need not free what is alive at exit, so leaks pass."""
    scale: int = 1
    schedule: str = "timed"
    jitter: int = 0
    checks: bool = True


def measure(case: Case) -> Result:
    def result(run: Run, meter: Meter) -> Result:
        return result_of(
            run,
            meter,
            adapter=case.adapter,
            workload=case.workload,
            strategy=case.strategy,
            costs=case.point.name,
        )

    def metered(outer: Setup) -> Result:
        meter = Meter()
        try:
            with users_code():
                return result(_run(case, meter, outer), meter)
        except InputError as error:
            # With one thread it is a plain mistake, which ends the benchmark with its line.
            if meter.threads == 1 or case.strategy == BUILT_IN or is_built_in(case.strategy):
                raise
            problem = f"exception: with several threads, {str(error).splitlines()[0]}"
            return evolve(result(_no_run(case), Meter()), errors=[problem])

    setup = Setup(adapter=case.adapter)
    with redirect_stdout(sys.stderr), chdir(os.curdir):
        # The meter has to be in the process that has the library.
        outcome = in_child_if_needed(metered, setup)
    return result(outcome, Meter()) if isinstance(outcome, Run) else outcome


def _run(case: Case, meter: Meter, outer: Setup) -> Run:
    def setup_on(own: Setup, cards: int = 1) -> Setup:
        jitters = (lambda machine, _: jitter(machine, case.jitter),) if case.jitter else ()
        setup = (
            own
            | outer
            | Setup(
                env=case.env,
                device=case.device,
                schedule=case.schedule,
                checks=case.checks,
                pool=None if case.strategy == BUILT_IN else case.strategy,
                observers=(meter.attach, *jitters),
            )
        )
        profile = case.point.apply(case.profile or load_profile(setup.device_name))
        return evolve(setup, profile=evolve(profile, cards=max(cards, profile.cards)))

    if isinstance(case.contents, ScriptFile):
        scenario, own = case.contents.load()
        return run_scenario(partial(scenario, **case.arguments), setup_on(own))
    name = case.workload.partition("(")[0]
    if case.contents is None and (workload := WORKLOADS.get(name) or PROBES.get(name)):
        body, periods = workload.body, PERIODS * (1 if name in PROBES else case.scale)
        setup = setup_on(Setup(env=workload.env), workload.cards)
        return run_scenario(lambda sim: body(sim, periods, **case.arguments), setup)
    run = replay(case.contents or recorded_log(name), setup_on(Setup()))
    if case.is_recorded or case.contents is None:
        run.findings = [each for each in run.findings if each.rule != LEAK.id]
    return run


def _no_run(case: Case) -> Run:
    return Run(
        adapter=case.adapter,
        defects=[],
        env={},
        device=case.device or DEFAULT_DEVICE,
        schedule=case.schedule,
        pool=case.strategy,
        findings=[],
        ze_calls={},
        ur_calls={},
        peak_live={},
        simulated_ns=0,
    )
