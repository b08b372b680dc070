"""Running cases on the simulated machine."""

from collections.abc import Sequence
from statistics import median

from attrs import frozen

from adapter import UrError
from l0lab.bench.hardware.cases import Case
from l0lab.bench.hardware.families import FAMILIES, NO_ADAPTER
from l0lab.running.rig import Rig
from l0lab.running.setup import Setup
from l0lab.running.sim import Sim
from l0sim import InputError, Profile, ZeError


@frozen
class Outcome:
    case: Case
    simulated_us: float

    @property
    def error(self) -> float | None:
        """By what share of the measured time the simulated one is longer."""
        measured_us = self.case.measured_us
        return None if measured_us is None else self.simulated_us / measured_us - 1


def simulate(case: Case, profile: Profile, checks: bool = True) -> Outcome:
    """Run `case`. One that the machine refuses or faults is an `InputError`."""
    benchmark = FAMILIES[case.benchmark].benchmark(case.adapter)
    assert benchmark is not None
    adapter = None if case.adapter == NO_ADAPTER else case.adapter
    rig = Rig(
        Setup(adapter=adapter, env=case.env, profile=profile, checks=checks, moves_bytes=False)
    )
    machine = rig.machine
    try:
        with rig.running():
            time_ns = benchmark(Sim(machine, rig.open_adapter()), case.values)
    except (InputError, UrError, ZeError) as error:
        raise InputError(f"{case.place}: {error}") from None
    for finding in machine.findings:
        if finding.severity == "error":
            raise InputError(f"{case.place}: the run broke {finding.rule}: {finding.message}")
    return Outcome(case, time_ns / 1000)


def median_error(outcomes: Sequence[Outcome]) -> float | None:
    errors = [abs(each.error) for each in outcomes if each.error is not None]
    return median(errors) if errors else None
