"""`l0sim bench pooling`."""

import math
from typing import Any

import click
from attrs import asdict

from adapter.intel.releases import names_a_build
from l0lab.bench.pooling import report
from l0lab.bench.pooling.baseline import Comparison, compare, read_baseline
from l0lab.bench.pooling.page import render_page
from l0lab.bench.pooling.study import Plan, Study, read_workloads, run_study
from l0lab.bench.pooling.terminal import render_study
from l0lab.commands.options import find_modules_here, json_option, output_path
from l0lab.commands.parallel import executor_options
from l0lab.commands.reporting import conclude, guard_outputs
from l0lab.commands.variables import read_variables
from l0lab.executors import open_executor
from l0lab.reports.text import plural
from l0lab.running.modules import users_modules
from l0lab.running.scripts import ScriptFile
from l0lab.running.setup import Setup
from l0sim import DEFAULT_DEVICE, InputError


@click.command("pooling")
@click.option(
    "--workload",
    "workloads",
    metavar="NAME|FILE",
    multiple=True,
    help="Run only this: a built-in workload, a script or a log. Repeatable.",
)
@click.option(
    "--pool",
    "pools",
    metavar="NAME",
    multiple=True,
    help="module:Class adds your strategy. Built-in names narrow the field. Repeatable.",
)
@click.option(
    "--adapter",
    "adapters",
    metavar="NAME",
    multiple=True,
    help="Run only on this: v1, v2, a preset, intel:RELEASE or the path of a build. Repeatable.",
)
@click.option(
    "--device",
    metavar="PROFILE",
    help=f"The profile whose costs are used: {DEFAULT_DEVICE} by default.",
)
@click.option(
    "--env", metavar="NAME=VALUE", multiple=True, help="An adapter's variable. Repeatable."
)
@click.option(
    "--scale",
    metavar="N",
    type=click.IntRange(1, 1000),
    default=1,
    help="Make the built-in workloads N times as long.",
)
@click.option("--sweep/--no-sweep", default=True, help="Also try other values of uncertain costs.")
@click.option("--details", is_flag=True, help="Print each workload's table, as --workload does.")
@json_option
@click.option(
    "--csv", "csv_path", metavar="FILE", callback=output_path, help="Write a row for each run."
)
@click.option(
    "--html", "html_path", metavar="FILE", callback=output_path, help="Write one page with plots."
)
@click.option("--baseline", metavar="FILE", help="Exit 1 on a regression from this JSON report.")
@click.option(
    "--tolerance",
    metavar="PERCENT",
    type=click.FloatRange(0),
    default=1.0,
    show_default=True,
    help="How far a figure may rise above the baseline's.",
)
@executor_options
def command(
    details: bool,
    json_path: str | None,
    csv_path: str | None,
    html_path: str | None,
    baseline: str | None,
    tolerance: float,
    jobs: int,
    scheduler: str | None,
    env: tuple[str, ...],
    **choices: Any,
) -> None:
    """Rank event pooling strategies by simulated host time, and count the events that they hold.

    Exits with 1 on a regression, if a strategy given with --pool is unsafe, or if none is safe.
    """
    if not math.isfinite(tolerance):
        raise InputError(f"--tolerance takes a percentage, not {tolerance}")
    plan = Plan(env=read_variables(env, any(map(names_a_build, choices["adapters"]))), **choices)
    earlier = None if baseline is None else read_baseline(baseline, plan)
    files = read_workloads(plan)
    modules = users_modules([f for f in files.values() if isinstance(f, ScriptFile)], plan.pools)
    guard_outputs(
        Setup(device=plan.device),
        {"--json": json_path, "--csv": csv_path, "--html": html_path},
        [baseline, *files, *(module.path for module in modules.values())],
    )
    find_modules_here(plan.pools)
    with open_executor(jobs, scheduler, modules) as executor:
        study = run_study(plan, executor, files)

    text = render_study(study, details or bool(plan.workloads))
    data, failed = report.as_data(study), _lacks_safety(study)
    problems = []
    try:
        if earlier is not None:
            comparison = compare(study, earlier, tolerance)
            text += f"\n\n{_render_comparison(comparison)}"
            data["baseline"] = asdict(comparison)
            failed |= bool(comparison.regressions)
    except InputError as error:
        problems.append(str(error))
    forms = (csv_path, report.as_csv), (html_path, render_page)
    pages = {path: render(study) for path, render in forms if path is not None}
    conclude(text, data, json_path, failed, files=pages, unwritten=problems)


def _lacks_safety(study: Study) -> bool:
    return any(strategy in study.plan.pools for _, strategy in study.faults) or any(
        all((adapter, strategy) in study.faults for strategy in study.plan.strategies_on(adapter))
        for adapter in study.workloads
    )


def _render_comparison(comparison: Comparison) -> str:
    count = plural(len(comparison.regressions), "regression")
    summary = f"{count} in {plural(comparison.compared, 'result')} compared with the baseline"
    if comparison.not_run:
        summary += f"; {comparison.not_run:,} more in it had no counterpart here"
    return "\n".join([*(f"regression: {line}" for line in comparison.regressions), f"{summary}."])
