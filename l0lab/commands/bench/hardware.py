"""`l0sim bench hardware`."""

from collections.abc import Sequence

import click

from l0lab.bench.hardware import report
from l0lab.bench.hardware.cases import CREDIT, PUBLISHED, Case, read_cases
from l0lab.bench.hardware.fitting import Fit
from l0lab.bench.hardware.simulation import simulate
from l0lab.bench.hardware.unknowns import PRIORS, values_in, with_values
from l0lab.commands.guards import guard_outputs
from l0lab.commands.help import Command
from l0lab.commands.options import device_option, json_option
from l0lab.commands.reporting import conclude
from l0lab.reports.progress import Progress
from l0lab.reports.text import wrap
from l0lab.running.setup import Setup
from l0sim import DEFAULT_DEVICE, InputError, Profile, load_profile


@click.command(
    "hardware",
    cls=Command,
    examples=[
        "l0sim bench hardware",
        "l0sim bench hardware --cases mine.csv --fit mine.toml  # a profile of your card",
    ],
)
@click.option(
    "--cases",
    "cases_path",
    metavar="FILE",
    help="A CSV of benchmark, adapter, parameters and value. By default, published PVC figures.",
)
@device_option
@click.option(
    "--fit",
    "fit_path",
    metavar="FILE.toml",
    help="Fit the costs to the cases first, and write the profile. Costs that the cases leave "
    "open stay near those of --device, or else near published figures for single calls.",
)
@json_option
def command(
    cases_path: str | None, device: str | None, fit_path: str | None, json_path: str | None
) -> None:
    """Simulate Intel's compute benchmarks, and compare the times with measured ones.

    The JSON report has `cases`, each with `benchmark`, `adapter`, `parameters`, `measured_us` and
    `simulated_us`.
    """
    path = str(PUBLISHED) if cases_path is None else cases_path
    if fit_path == "-":
        raise InputError("--fit takes a file, as standard output has the report")
    guard_outputs(Setup(device=device), {"--json": json_path, "--fit": fit_path}, [path])
    name = DEFAULT_DEVICE if device is None else device
    cases, profile = read_cases(path), load_profile(name)
    if profile.beside:
        click.echo(f"note: the cases use one device, the first of {name}", err=True)
    files = {}
    if fit_path is not None:
        fit = _fit(cases, profile, PRIORS if device is None else values_in(profile))
        files[fit_path] = report.as_profile(fit, profile)
        name, profile = fit_path, with_values(profile, fit.values)

    outcomes = []
    with Progress("cases", len(cases)) as progress:
        for case in cases:
            outcomes.append(simulate(case, profile))
            progress.advance()
    text, data = report.render(outcomes), report.as_data(outcomes, name)
    if cases_path is None:
        text += f"\n{wrap(CREDIT)}"
        data["credit"] = CREDIT
    conclude(text, data, json_path, 0, files=files)


def _fit(cases: Sequence[Case], profile: Profile, priors: dict[str, int]) -> Fit:
    measured = [case for case in cases if case.measured_us is not None]
    if not measured:
        raise InputError("--fit needs measured times, in a column called value")
    with Progress("passes over the cases") as progress:
        return Fit(measured, profile, priors, progress.advance)
