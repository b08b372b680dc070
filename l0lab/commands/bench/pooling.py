"""`l0sim bench pooling`."""

import math
import os
from typing import Any

import click
from attrs import asdict, evolve
from click.core import ParameterSource

from adapter.intel.releases import names_a_build
from l0lab.bench.pooling import report
from l0lab.bench.pooling.baseline import Comparison, compare, read_baseline
from l0lab.bench.pooling.curve_plot import curve_plot
from l0lab.bench.pooling.curves import curves
from l0lab.bench.pooling.page import render_page
from l0lab.bench.pooling.plan import UPSTREAM, Choices, make_plan, read_workloads
from l0lab.bench.pooling.plots import ranking_plot
from l0lab.bench.pooling.ranking import rank
from l0lab.bench.pooling.study import Study, run_study
from l0lab.bench.pooling.terminal import render_study
from l0lab.commands.guards import files_of_command, guard_outputs
from l0lab.commands.help import Command
from l0lab.commands.options import (
    device_option,
    env_option,
    find_modules_here,
    json_option,
    output_path,
)
from l0lab.commands.parallel import executor_options
from l0lab.commands.reporting import conclude
from l0lab.commands.variables import read_variables
from l0lab.executors import open_executor
from l0lab.running.modules import users_modules
from l0lab.running.scripts import ScriptFile
from l0lab.running.setup import Setup
from l0sim import InputError, plural

_MOST_JOBS_BY_DEFAULT = 4


@click.command(
    "pooling",
    cls=Command,
    examples=[
        "l0sim bench pooling --html pooling.html",
        "l0sim bench pooling --pool my_pools:Mine --workload app.log",
        "l0sim bench pooling --adapter v2 --pool queue-pools --vary burst=1,8,64",
    ],
)
@click.argument("words", metavar="[-- COMMAND...]", nargs=-1)
@click.option(
    "--workload",
    "workloads",
    metavar="NAME|FILE",
    multiple=True,
    help="Run only this: a built-in workload, tuning, held-out, a script or a log. Repeatable.",
)
@click.option(
    "--pool",
    "pools",
    metavar="NAME",
    multiple=True,
    help="module:Class adds your strategy. Built-in names narrow the field. Either takes "
    "arguments, as in bounded(limit=64). Repeatable.",
)
@click.option(
    "--vary",
    metavar="NAME=A,B,...",
    multiple=True,
    help="Run each strategy or workload that has this parameter with each value. Repeatable, "
    "for up to 64 combinations.",
)
@click.option(
    "--adapter",
    "adapters",
    metavar="NAME",
    multiple=True,
    help="Run only on this: v1, v2, a preset, intel:RELEASE or the path of a build. Repeatable.",
)
@device_option
@env_option
@click.option(
    "--scale",
    metavar="N",
    type=click.IntRange(1, 1000),
    default=1,
    help="Make the built-in workloads N times as long, and scripts that take `scale`.",
)
@click.option("--sweep/--no-sweep", default=True, help="Also try other values of uncertain costs.")
@click.option("--details", is_flag=True, help="Add the sweep and each workload's figures.")
@json_option
@click.option(
    "--csv", "csv_path", metavar="FILE", callback=output_path, help="Write a row for each run."
)
@click.option(
    "--html", "html_path", metavar="FILE", callback=output_path, help="Write one page with plots."
)
@click.option(
    "--plot", metavar="FILE", callback=output_path, help="Draw --vary, or else the ranking, as SVG."
)
@click.option("--log", metavar="FILE", callback=output_path, help="Keep the log of COMMAND.")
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
    words: tuple[str, ...],
    details: bool,
    json_path: str | None,
    csv_path: str | None,
    html_path: str | None,
    plot: str | None,
    log: str | None,
    baseline: str | None,
    tolerance: float,
    jobs: int,
    scheduler: str | None,
    env: tuple[str, ...],
    **options: Any,
) -> None:
    """Compare event pooling strategies by simulated host time and by memory.

    A COMMAND is run once on the simulated device, and its UR calls become the workload. A release
    or a build keeps its own cache, and is compared by counts. With no workload named, it uses up to
    four cores.

    Exits with 1 if a strategy given with --pool is unsafe or none is safe, and if your own workload
    has an error. Against a baseline it also does if the mean, p99 or a peak has risen, a strategy
    has become unsafe, or a row cannot be compared. Another scale, device or variable exits with 2.

    In the JSON report, `results` has a row for each adapter, workload and strategy, and `sweep` the
    same at other costs. `ranking` has each strategy's rank and spread, `curves` the points of
    --vary, `losses` the runs that yours loses to upstream's, and `inherited` the faults of a
    release or of your program.
    """
    if not math.isfinite(tolerance):
        raise InputError(f"--tolerance takes a percentage, not {tolerance}")
    if log is not None and (log == "-" or not words):
        raise InputError("--log takes a file, for the calls of a program that follows --")
    variables = read_variables(env, any(map(names_a_build, options["adapters"])))
    choices = Choices(env=variables, **options)
    earlier = None if baseline is None else read_baseline(baseline, choices)
    files = read_workloads(choices.workloads)
    scripts = [each for each in files.values() if isinstance(each, ScriptFile)]
    modules = users_modules(scripts, choices.pools)
    outputs = {"--json": json_path, "--csv": csv_path, "--html": html_path, "--plot": plot}
    guard_outputs(
        Setup(device=choices.device),
        outputs | {"--log": log},
        [baseline, *files, *(each.path for each in modules.values()), *files_of_command(words)],
    )
    find_modules_here(choices.pools)
    if words:
        from l0lab.bench.pooling.recording import record

        name = log or " ".join(map(os.path.basename, words))
        files[name] = record(words, Setup(device=choices.device, env=variables), log)
        choices = evolve(choices, workloads=[*choices.workloads, name], recorded=name)
    plan = make_plan(choices, files)
    if plot is not None and not (plan.ranked or plan.varied):
        raise InputError("--plot draws a ranking or --vary, and builds alone are not ranked")
    jobs_given = click.get_current_context().get_parameter_source("jobs") != ParameterSource.DEFAULT
    if not (jobs_given or scheduler is not None or choices.workloads):
        jobs = min(os.cpu_count() or 1, _MOST_JOBS_BY_DEFAULT)
    with open_executor(jobs, scheduler, modules) as executor:
        study = run_study(plan, executor)

    text, data, failed = render_study(study, details), report.as_data(study), _has_failed(study)
    if earlier is not None:
        comparison = compare(study, earlier, tolerance)
        text += f"\n\n{_render_comparison(comparison)}"
        data["baseline"] = asdict(comparison)
        failed |= bool(comparison.regressions or comparison.not_compared)
    forms = (csv_path, report.as_csv), (html_path, render_page), (plot, _render_plot)
    pages = {path: render(study) for path, render in forms if path is not None}
    conclude(text, data, json_path, failed, files=pages)


def _has_failed(study: Study) -> bool:
    plan = study.plan
    named = [name for name, each in plan.strategies.items() if each.is_named and plan.choices.pools]
    return (
        any(strategy in named for _, strategy in study.faults)
        or not all(map(study.safe, plan.workloads_on))
        or any(adapter in UPSTREAM for adapter, _ in study.inherited)
    )


def _render_plot(study: Study) -> str:
    by_adapter = [points for on in study.plan.workloads_on if (points := curves(study, on))]
    if by_adapter:
        return curve_plot(by_adapter)
    return ranking_plot([rank(study, adapter) for adapter in study.plan.ranked])


def _render_comparison(comparison: Comparison) -> str:
    count = plural(len(comparison.regressions), "regression")
    lines = [f"regression: {line}" for line in comparison.regressions]
    lines += [f"not compared: {line}" for line in comparison.not_compared]
    summary = f"{count} in {plural(comparison.compared, 'result')} compared with the baseline."
    advice = " What could not be compared fails: use its options, or make a new one."
    return "\n".join([*lines, summary + advice * bool(comparison.not_compared)])
