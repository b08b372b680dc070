"""`l0sim replay`."""

import click

from l0lab.commands.options import (
    again,
    check_outputs,
    checks_option,
    conclude_run,
    json_option,
    run_options,
    running_users_code,
)
from l0lab.replay.logs import replay_log
from l0lab.running.setup import Setup


@click.command("replay")
@click.argument("log")
@run_options
@checks_option
@click.option("--rank", type=click.IntRange(0), help="The MPI rank to take from a shared log.")
@json_option
def command(log: str, setup: Setup, rank: int | None, json_path: str | None) -> None:
    """Run the calls in LOG, which may be gzipped, or - for standard input.

    \b
    Record a log with:
      UR_ENABLE_LAYERS=UR_LAYER_TRACING UR_LOG_TRACING="level:info;output:file,app.log" ./app

    A log does not hold the program's environment, so pass its UR_L0_ variables with --env.
    """
    check_outputs(setup, json_path, log)
    with running_users_code(json_path):
        run = replay_log(log, setup, rank=rank)
    words = ["replay", log] + ([] if rank is None else ["--rank", str(rank)])
    conclude_run(run, again(words, setup), json_path)
