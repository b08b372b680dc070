"""From a machine, as it stands, to the result of its run."""

from collections.abc import Mapping

from l0lab.results.finding import Describe, ReportedFinding
from l0lab.results.run import Run
from l0lab.running.coverage import coverage_of
from l0lab.running.setup import Setup
from l0lab.running.suppressions import suppress
from l0sim import Machine

_HIDDEN = "(hidden)"


def sum_up(
    machine: Machine,
    setup: Setup,
    adapter: str,
    ur_calls: Mapping[str, int],
    describe: Describe = ReportedFinding.of,
) -> Run:
    run = Run(
        **coverage_of(machine, setup, bool(ur_calls))._asdict(),
        adapter=adapter,
        defects=list(setup.defects),
        env=dict.fromkeys(setup.env, _HIDDEN) | setup.public_env,
        device=setup.device_name,
        schedule=setup.schedule or "timed",
        pool=setup.pool_name,
        checks=setup.checks,
        faults=list(setup.faults),
        faults_unreached=machine.faults.unreached,
        fault_points=machine.faults.points,
        findings=[describe(finding) for finding in machine.findings],
        ze_calls=dict(sorted(machine.ze.calls.items())),
        ur_calls=dict(sorted(ur_calls.items())),
        peak_live=machine.peak_live,
        simulated_ns=machine.scheduler.now_ns,
        choices=bytes(machine.scheduler.schedule.choices),
    )
    return suppress(run, setup.suppress) if setup.suppress else run
