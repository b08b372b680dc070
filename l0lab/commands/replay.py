"""`l0sim replay`."""

import click

from l0lab.commands.guards import guard_outputs
from l0lab.commands.help import Command
from l0lab.commands.options import (
    baseline_option,
    checks_option,
    rank_option,
    run_options,
    verdict_option,
)
from l0lab.commands.outputs import Outputs, output_options
from l0lab.commands.reporting import conclude_run
from l0lab.naming.sources import replay_and_name
from l0lab.replay.reading import RECIPE, read_log
from l0lab.running.runner import running_users_code
from l0lab.running.setup import Setup

_HELP = f"""Run the calls in LOG, which may be gzipped, or - for standard input.

With no --adapter or --defect, they also run on each release that can have written the log.

\b
Record a log with:
  {RECIPE} ./app

A log does not hold the program's environment, so set its UR_L0_ variables here too.
"""


@click.command(
    "replay",
    cls=Command,
    help=_HELP,
    examples=[
        "l0sim replay app.log",
        "l0sim replay app.log --adapter v1@2025.2.2  # on one release's model",
    ],
)
@click.argument("path", metavar="LOG")
@run_options
@baseline_option
@checks_option
@rank_option
@verdict_option
@output_options
def command(
    path: str, setup: Setup, rank: int | None, require_verdict: bool, outputs: Outputs
) -> None:
    guard_outputs(setup, outputs.by_option, [path])
    log = read_log(path, rank)
    with running_users_code(outputs.take_stdout):
        run = replay_and_name(log, setup)
    conclude_run(run, log.command, setup, outputs, require_verdict)
