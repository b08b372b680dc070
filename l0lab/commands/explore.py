"""`l0sim explore`."""

import itertools
import os
import sys
from typing import Any

import click
from attrs import evolve

from adapter.assembly import default_adapter
from adapter.common.settings import read_settings
from adapter.defects import find_defect
from l0lab.commands.guards import files_of_command, guard_outputs
from l0lab.commands.help import Command
from l0lab.commands.options import (
    baseline_option,
    fault_option,
    find_modules_here,
    kernel_options,
    output_path,
    rank_option,
    setup_options,
    skip_check_option,
    suppress_option,
    verdict_option,
)
from l0lab.commands.outputs import Outputs, output_options
from l0lab.commands.parallel import executor_options
from l0lab.commands.reporting import conclude
from l0lab.errors import InternalError
from l0lab.executors import open_executor
from l0lab.naming.sources import name_known_bugs
from l0lab.reports.files import write_text
from l0lab.running.adapter_names import of_the_kind, plain_adapter
from l0lab.running.modules import users_modules
from l0lab.running.runner import running_users_code
from l0lab.running.setup import Setup
from l0lab.search.exploration import Exploration, Plan, explore
from l0lab.search.report import digest_of_exploration, exploration_as_data, render_exploration
from l0lab.search.strategies import STRATEGIES
from l0lab.search.targets import CommandTarget, EntryTarget, ScriptTarget, Target, find_target
from l0sim import InputError

_FILE_STEM = "shrunk_scenario"


class _Explore(Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # click drops the `--` that tells a program from an entry, a script or a log.
        cut = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:cut])
        ctx.params["words"] = tuple(args[cut + 1 :])
        return rest


@click.command(
    "explore",
    cls=_Explore,
    examples=[
        "l0sim explore app.log",
        "l0sim explore -- ./app                 # also varies the order of its threads",
        "l0sim explore --generate --adapter v2  # random valid programs",
    ],
)
@click.argument("name", metavar="[TARGET | -- COMMAND...]", required=False)
@click.option("--generate", is_flag=True, help="Search random valid programs instead of a TARGET.")
@click.option(
    "--schedules",
    metavar="N",
    type=click.IntRange(1),
    help="The most schedules, or generated programs, to try.  [default: 1000]",
)
@click.option("--seconds", metavar="S", type=click.IntRange(1), help="Stop searching after this.")
@click.option(
    "--seed",
    metavar="N",
    type=click.IntRange(0, 10**12),
    default=0,
    show_default=True,
    help="Another sample of schedules, or the first generated program.",
)
@click.option(
    "--strategy",
    type=click.Choice(STRATEGIES),
    default="mixed",
    show_default=True,
    help="mixed tries timed, lazy and eager, then random and pct in turn. exhaustive tries every "
    "schedule within --bound, and suits small cases.",
)
@click.option(
    "--bound",
    metavar="N",
    type=click.IntRange(0, 64),
    default=2,
    show_default=True,
    help="The most unusual choices in a schedule of an exhaustive search.",
)
@click.option(
    "--before",
    metavar="ADAPTER",
    help="Count only the errors that this earlier build or release lacks. Nothing is then shrunk.",
)
@click.option("--keep-going", is_flag=True, help="Go on after a failure, and list each kind.")
@click.option("--shrink/--no-shrink", default=True, help="Whether to shrink the first failure.")
@click.option(
    "--output",
    metavar="FILE",
    callback=output_path,
    help=f"For the scenario. The default is numbered if it exists.  [default: {_FILE_STEM}.py]",
)
@rank_option
@fault_option
@suppress_option
@skip_check_option
@setup_options
@baseline_option
@kernel_options
@executor_options
@verdict_option
@output_options
def command(
    name: str | None,
    words: tuple[str, ...],
    generate: bool,
    schedules: int | None,
    output: str | None,
    rank: int | None,
    faults: tuple[str, ...],
    suppress: str | None,
    skipped_checks: tuple[str, ...],
    setup: Setup,
    jobs: int,
    scheduler: str | None,
    require_verdict: bool,
    outputs: Outputs,
    **choices: Any,
) -> None:
    """Search for a schedule that fails, then shrink it to a token and a short scenario.

    TARGET is a catalogue entry's name, a script or a log. A COMMAND's standard output is dropped, a
    status other than 0 is a failure, and only its schedule is shrunk. Ctrl-C or a lost worker keeps
    the smallest failure so far.

    The JSON report has `schedules`, the number tried; `failure`, which is null or a run with its
    `token`, `scenario` and `scenario_file`; and `problem`, what stopped it early.
    """
    if (name is not None) + bool(words) + generate != 1:
        raise InputError("give one of: an entry's name, SCRIPT.py, a log, --generate, -- COMMAND")
    if choices["before"] is not None:
        before = of_the_kind(choices["before"], plain_adapter(setup.adapter))
        setup = evolve(setup, adapter=of_the_kind(setup.adapter, plain_adapter(before)))
        choices |= {"before": before, "shrink": False}
    plan = Plan(schedules=schedules or (sys.maxsize if choices["seconds"] else 1000), **choices)
    if generate and plan.strategy == "exhaustive":
        raise InputError("an exhaustive search needs one program; give it a TARGET")
    setup |= Setup(faults=faults, suppress=suppress, skipped_checks=skipped_checks)
    paths, inputs = {**outputs.by_option, "--output": output}, [name, *files_of_command(words)]
    find_modules_here([name or ""])
    with running_users_code(outputs.take_stdout):
        target: Target | str
        if generate:
            target = setup.adapter or _default_adapter(setup)
        else:
            target = CommandTarget(words) if name is None else find_target(name, rank)
        whole = setup if isinstance(target, str) else target.setup | setup
        scripts = [target.file] if isinstance(target, ScriptTarget) else []
        entry = [target.name] if isinstance(target, EntryTarget) else []
        modules = users_modules(scripts, [*whole.users_objects, *entry])
        guard_outputs(whole, paths, [*inputs, *(each.path for each in modules.values())])
        with open_executor(jobs, scheduler, modules) as executor:
            found = explore(target, setup, plan, executor)
        if (failure := found.failure) and not isinstance(failure.target, CommandTarget):
            chosen = failure.target.setup | found.setup | Setup(schedule=failure.token)
            name_known_bugs(failure.run, chosen, None if found.interrupt else failure.target.run)
    unwritten: list[str] = []
    path = _save(found, output, outputs, unwritten)
    blocks = render_exploration(found, plan, "program" if generate else "schedule", path)
    failed = found.failure is not None or (require_verdict and bool(found.inconclusive))
    subject = name or next(iter(words), "generated programs")
    files = outputs.render(lambda: digest_of_exploration(found, subject, blocks, failed))
    text, data = "\n\n".join(blocks), exploration_as_data(found, path)
    try:
        conclude(text, data, outputs.json, failed, files=files, unwritten=unwritten)
    finally:
        if found.interrupt and found.failure is None:
            raise found.interrupt
        if isinstance(found.problem, InternalError):
            raise found.problem


def _default_adapter(setup: Setup) -> str:
    defects = map(find_defect, setup.defects)
    return default_adapter(setup.load_profile(), read_settings(setup.env), defects)


def _save(
    found: Exploration, output: str | None, outputs: Outputs, problems: list[str]
) -> str | None:
    """Return where the scenario was written. The report has it in any case."""
    if found.failure is None or (scenario := found.failure.scenario) is None:
        return None
    names = (f"{_FILE_STEM}{f'_{n}' * (n > 1)}.py" for n in itertools.count(1))
    taken = {os.path.realpath(path) for path in outputs.by_option.values() if path}
    unused = (n for n in names if not os.path.lexists(n) and os.path.realpath(n) not in taken)
    try:
        write_text(path := output or next(unused), scenario)
    except InputError as error:
        problems.append(str(error))
        return None
    return path
