"""`l0sim run`."""

import click

from l0lab.commands.options import (
    again,
    check_outputs,
    conclude_run,
    json_option,
    run_options,
    running_users_code,
)
from l0lab.running.runner import run_scenario
from l0lab.running.scripts import load_script
from l0lab.running.setup import Setup


@click.command("run")
@click.argument("script", metavar="SCRIPT.py")
@run_options
@json_option
def command(script: str, setup: Setup, json_path: str | None) -> None:
    """Run the function `scenario(sim)` of SCRIPT.py under the checks."""
    check_outputs(setup, json_path, script)
    with running_users_code(json_path):
        scenario, own_setup = load_script(script)
        run = run_scenario(scenario, own_setup | setup)
    conclude_run(run, again(["run", script], setup), json_path)
