"""From a machine, as it stands, to the result of its run."""

from collections.abc import Mapping

from attrs import evolve

from adapter.contract.rules import CONTEXT_KEPT
from l0lab.results.coverage import Check, Coverage, Omission
from l0lab.results.finding import ReportedFinding
from l0lab.results.live import series_of
from l0lab.results.run import Run
from l0lab.running.setup import Setup
from l0lab.running.suppressions import suppress
from l0sim import Finding, Machine, Stack, Watch, plural

_MAX_NAMED = 5
_WHEN_SKIPPED = {
    Watch.KERNELS: Omission.COMPILED_ACCESSES,
    Watch.HOST: Omission.HOST_ACCESSES,
    Watch.BLOCKS: Omission.BLOCKS,
    Watch.UNWRITTEN: Omission.UNWRITTEN,
}


def sum_up(
    machine: Machine,
    setup: Setup,
    adapter: str,
    ur_calls: Mapping[str, int],
    through_a_runtime: bool = False,
) -> Run:
    """`through_a_runtime` says that the calls may be a SYCL runtime's, and not the program's."""
    run = Run(
        coverage=_coverage(machine, bool(ur_calls)),
        inconclusive=_doubts(machine),
        adapter=adapter,
        defects=setup.defect_names,
        env=setup.shown_env,
        device=setup.device_name,
        schedule=setup.schedule or "timed",
        pool=setup.pool_name,
        checks=setup.checks,
        faults=list(setup.faults),
        faults_unreached=machine.faults.unreached,
        fault_points=machine.faults.points,
        findings=[_reported(finding, through_a_runtime) for finding in machine.findings],
        ze_calls=dict(sorted(machine.ze.calls.items())),
        ur_calls=dict(sorted(ur_calls.items())),
        peak_live=machine.peak_live,
        live=series_of(machine.registry.census),
        simulated_ns=machine.scheduler.now_ns,
        queue_flags=machine.holdings.queue_flags if machine.holdings else 0,
        choices=bytes(machine.scheduler.schedule.choices),
    )
    run = suppress(run, setup.suppress) if setup.suppress else run
    return setup.baseline.set_aside(run) if setup.baseline else run


def _reported(finding: Finding, through_a_runtime: bool) -> ReportedFinding:
    # Nearly every SYCL program keeps its context, and where that was made tells nothing.
    is_a_kept_context = finding.rule == CONTEXT_KEPT.id
    reported = ReportedFinding.of(finding, with_stack=not is_a_kept_context)
    place = next(iter(finding.locations), None)
    is_its_own_call = isinstance(place, Stack) and place.ends_in_the_program
    is_judged = finding.blame_is_judged and not is_a_kept_context
    # A runtime only passes a kernel on.
    is_its_own = is_its_own_call or is_judged or finding.rule.startswith("KERNEL-")
    if through_a_runtime and finding.blame == "program" and not is_its_own:
        return evolve(reported, blame="unknown")
    return reported


def _doubts(machine: Machine) -> list[str]:
    doubts = [
        f"The fault {spec} never happened. This run had {plural(points, 'point')} for its kind."
        for spec in machine.faults.unreached
        for points in [machine.faults.points[spec.partition(":")[0]]]
    ]
    if not machine.checks:
        doubts.append("The checks were off, so only a hang or a crash could be found.")
    return doubts


def _coverage(machine: Machine, saw_ur_calls: bool) -> Coverage:
    """Return what holds for any kind of program. A replay and `exec` add their own limits."""
    coverage = Coverage({Check.HANGS, Check.CRASHES})
    if not machine.checks:
        coverage.omit(Omission.OTHER_RULES)
        return coverage
    coverage.checks |= {Check.DRIVER_RULES, Check.RACES, Check.GROWTH}
    if saw_ur_calls:
        coverage.checks.add(Check.UR_PROMISES)
    if machine.ran_to_its_end:
        coverage.checks.add(Check.LEAKS)
    else:
        coverage.omit(Omission.LEAKS)
    if (threads := machine.scheduler.spawned + machine.scheduler.main_is_the_programs) > 1:
        coverage.omit(Omission.OTHER_INTERLEAVINGS, f"{threads:,}")
    else:
        coverage.omit(Omission.OTHER_SCHEDULES)
    if kernels := list(machine.ze.opaque_kernels):
        named = ", ".join(kernels[:_MAX_NAMED]) + ", ..." * (len(kernels) > _MAX_NAMED)
        coverage.omit(Omission.UNDECLARED_POINTERS, named)
    for kind in _WHEN_SKIPPED.keys() - machine.sight.watched:
        coverage.omit(_WHEN_SKIPPED[kind])
    for gap in machine.sight.gaps:
        coverage.omit(Omission.OUT_OF_SIGHT, gap)
    if not machine.moves_bytes:
        coverage.omit(Omission.BYTES)
    return coverage
