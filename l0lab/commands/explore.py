"""`l0sim explore`."""

import itertools
import os
import shlex
import sys
from typing import Any

import click

from adapter import open_adapter
from l0lab.commands.options import again, conclude, json_option, running_users_code, setup_options
from l0lab.commands.parallel import executor_options
from l0lab.executors import open_executor
from l0lab.reports.files import check_output, write_text
from l0lab.reports.text import plural, render_run
from l0lab.running.result import FORMAT
from l0lab.running.setup import Setup
from l0lab.search.exploration import Exploration, Plan, explore
from l0lab.search.strategies import STRATEGIES, Attempt
from l0lab.search.targets import CommandTarget, Target, find_target
from l0sim import InputError, Machine

_FILE_STEM = "shrunk_scenario"
_MAX_LISTED_LINES = 60


class _Explore(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click drops the `--` that tells a program from an entry, a script or a log.
        cut = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:cut])
        ctx.params["words"] = tuple(args[cut + 1 :])
        return rest


@click.command("explore", cls=_Explore)
@click.argument("name", metavar="[TARGET | -- COMMAND...]", required=False)
@click.option("--generate", is_flag=True, help="Search random valid programs instead of a TARGET.")
@click.option(
    "--schedules",
    metavar="N",
    type=click.IntRange(1),
    help="The most schedules, or generated programs, to try.  [default: 1000]",
)
@click.option("--seconds", metavar="S", type=click.IntRange(1), help="Stop searching after this.")
@click.option("--seed", metavar="N", type=click.IntRange(0, 10**12), default=0, show_default=True)
@click.option("--strategy", type=click.Choice(STRATEGIES), default="mixed", show_default=True)
@click.option(
    "--bound",
    metavar="N",
    type=click.IntRange(0, 64),
    default=2,
    show_default=True,
    help="The most unusual choices in a schedule of an exhaustive search.",
)
@click.option("--keep-going", is_flag=True, help="Go on after a failure, and list each kind.")
@click.option("--shrink/--no-shrink", default=True, help="Whether to shrink the first failure.")
@click.option("--output", metavar="FILE", help=f"For the scenario.  [default: {_FILE_STEM}.py]")
@click.option("--rank", type=click.IntRange(0), help="The MPI rank to take from a shared log.")
@click.option("--fault", "faults", metavar="KIND:N", multiple=True, help="Inject this in each run.")
@click.option("--suppress", metavar="FILE", help="Set aside the known findings in a TOML file.")
@setup_options
@executor_options
@json_option
def command(
    name: str | None,
    words: tuple[str, ...],
    generate: bool,
    schedules: int | None,
    output: str | None,
    rank: int | None,
    faults: tuple[str, ...],
    suppress: str | None,
    setup: Setup,
    jobs: int,
    scheduler: str | None,
    json_path: str | None,
    **choices: Any,
) -> None:
    """Search for a schedule that fails, then shrink it to a token and a short scenario.

    TARGET is a catalogue entry's name, a script or a log. Ctrl-C keeps what was found.
    """
    if (name is not None) + bool(words) + generate != 1:
        raise InputError("give one of: an entry's name, SCRIPT.py, a log, --generate, -- COMMAND")
    plan = Plan(schedules=schedules or (sys.maxsize if choices["seconds"] else 1000), **choices)
    if generate and plan.strategy == "exhaustive":
        raise InputError("an exhaustive search needs one program; give it a TARGET")
    if output == "-" == json_path:
        raise InputError("the scenario and the report cannot both go to standard output")
    pool_module = str(setup.pool or "").partition(":")[0].removesuffix(".py")
    inputs = name, setup.device, suppress, f"{pool_module.replace('.', '/')}.py", *words
    check_output(json_path, *inputs)
    check_output(output, *inputs, is_python=True)
    setup |= Setup(faults=faults, suppress=suppress)
    target: Target | str
    if generate:
        target = setup.adapter or _default_adapter(setup)
    else:
        target = CommandTarget(words) if name is None else find_target(name, rank)
    with running_users_code(json_path), open_executor(jobs, scheduler) as executor:
        found = explore(target, setup, plan, executor)
    path = _save(found, output)
    text = "\n\n".join(_render(found, plan, setup, "program" if generate else "schedule", path))
    try:
        conclude(text, _as_data(found, setup, path), json_path, found.failure is not None)
    finally:
        if found.interrupted and found.failure is None:
            raise KeyboardInterrupt


def _default_adapter(setup: Setup) -> str:
    return open_adapter(
        Machine(setup.device or "pvc"), env=setup.env, defects=setup.defects
    ).adapter


def _save(found: Exploration, output: str | None) -> str | None:
    if found.failure is None or (scenario := found.failure.scenario) is None:
        return None
    unused = (f"{_FILE_STEM}{f'_{n}' * (n > 1)}.py" for n in itertools.count(1))
    path = output or next(name for name in unused if not os.path.lexists(name))
    write_text(path, scenario)
    return path


def _again(attempt: Attempt, setup: Setup) -> str:
    before, after = attempt.target.command()
    return f"{again(before, setup | Setup(schedule=attempt.schedule))} {shlex.join(after)}".rstrip()


def _render(found: Exploration, plan: Plan, setup: Setup, noun: str, path: str | None) -> list[str]:
    tried = plural(found.tried, noun) + " (interrupted)" * found.interrupted
    failure = found.failure
    if failure is None:
        every = f", which is all with at most {plural(plan.bound, 'unusual choice')}"
        only = ["--schedule names the one schedule to try. Leave it out to search."]
        verdict = f"No error in {tried}{every * found.exhausted}."
        return [
            "\n".join(
                [verdict, *found.remarks, *only * (noun == "schedule" and bool(setup.schedule))]
            )
        ]
    blocks = [render_run(failure.run, _again(Attempt(failure.target, failure.token), setup))]
    blocks.append(f"Found in {tried}. The token for --schedule is {failure.token}")
    if path is not None and failure.scenario is not None:
        lines = failure.scenario.splitlines()
        listing = "".join(f"\n    {line}".rstrip(" ") for line in lines).rstrip()
        ending = f":\n{listing}" if len(lines) <= _MAX_LISTED_LINES else "."
        blocks.append(f"Shrunk to {plural(len(lines), 'line')} in {path}{ending}")
        blocks.append(f"again: {again(['run', path], failure.scenario_options)}")
    for sighting in found.sightings.values() if plan.keep_going else ():
        error = sighting.finding
        blocks.append(
            f"{error.rule} in {plural(sighting.runs, 'run')}: {error.message}\n"
            f"  again: {_again(sighting.attempt, setup)}"
        )
    return blocks


def _as_data(found: Exploration, setup: Setup, path: str | None) -> dict[str, Any]:
    failure = found.failure and {
        **found.failure.run.as_data(),
        "token": found.failure.token,
        "scenario": found.failure.scenario,
        "scenario_file": path,
    }
    kinds = [
        {
            "rule": s.finding.rule,
            "message": s.finding.message,
            "runs": s.runs,
            "again": _again(s.attempt, setup),
        }
        for s in found.sightings.values()
    ]
    return {
        "format": FORMAT,
        "schedules": found.tried,
        "failure": failure,
        "kinds": kinds,
        "exhausted": found.exhausted,
        "interrupted": found.interrupted,
    }
