"""`l0sim diff`."""

import click

from l0lab.commands.guards import guard_outputs
from l0lab.commands.help import Command
from l0lab.commands.options import device_option, env_option, find_modules_here, rank_option
from l0lab.commands.outputs import Outputs, output_options
from l0lab.commands.reporting import conclude
from l0lab.commands.variables import read_variables
from l0lab.compare.difference import Comparison, compare
from l0lab.compare.text import render_comparison
from l0lab.reports.digest import Check, Digest, Shown
from l0lab.running.runner import running_users_code
from l0lab.running.setup import Setup
from l0lab.search.targets import find_target
from l0sim import InputError


@click.command(
    "diff",
    cls=Command,
    examples=[
        "l0sim diff mine.py --adapter intel:2025.2.2 --adapter intel:2025.3.0",
        "l0sim diff app.log --adapter ./build:v2 --adapter v2",
    ],
)
@click.argument("name", metavar="TARGET")
@click.option(
    "--adapter",
    "adapters",
    metavar="NAME",
    multiple=True,
    help="Twice: v1, v2, v1@RELEASE, v2@RELEASE, intel:RELEASE[:v1|:v2] or the path of a build.",
)
@env_option
@device_option
@click.option("--schedule", metavar="NAME", help="eager (default), timed, lazy or random:SEED.")
@rank_option
@click.option(
    "--context", metavar="N", type=click.IntRange(0), default=5, help="Calls to show on each side."
)
@output_options
def command(
    name: str,
    adapters: tuple[str, ...],
    env: tuple[str, ...],
    device: str | None,
    schedule: str | None,
    rank: int | None,
    context: int,
    outputs: Outputs,
) -> None:
    """Show where the driver calls of two adapters first part.

    TARGET is an entry's name, a script or a log. It compares every append and the calls on events,
    pools, lists, queues, fences and graphs, with their arguments. It leaves out discovery,
    allocation, the set-up of kernels, getters, and the order within a run of list destroys. The
    default schedule is eager, under which an adapter's own time changes no poll.

    Exits with 0 if the calls are the same, else 1. The JSON report has `same`, `shared_calls`,
    `before`, and two `sides` with `adapter`, `calls`, `after` and `run`.
    """
    if len(adapters) != 2:
        raise InputError("give --adapter twice, as in --adapter v1 --adapter intel:2026.2.1")
    given = Setup(env=read_variables(env), device=device, schedule=schedule)
    find_modules_here([name])
    with running_users_code(outputs.take_stdout):
        target = find_target(name, rank)
        own = target.setup
        sides = [Setup(schedule=own.schedule) | given | Setup(adapter=each) for each in adapters]
        for side in sides:
            guard_outputs(own | side, outputs.by_option, [name])
        comparison = compare(target.run, *sides)
    text = render_comparison(comparison, context)
    files = outputs.render(lambda: _digest(comparison, name, text))
    conclude(text, comparison.as_data(context), outputs.json, not comparison.same, files=files)


def _digest(comparison: Comparison, name: str, text: str) -> Digest:
    outcome = text.partition("\n")[0]
    check = Check(name, outcome * (not comparison.same), text=text)
    return Digest("diff", name, outcome, [check], [Shown(s.run) for s in comparison.sides], text)
