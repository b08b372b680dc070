"""`l0sim run`."""

import click

from l0lab.catalogue import entries
from l0lab.commands.options import (
    again,
    check_outputs,
    checks_option,
    conclude_run,
    json_option,
    run_options,
    running_users_code,
)
from l0lab.running.setup import Setup
from l0lab.search.targets import EntryTarget, ScriptTarget


@click.command("run")
@click.argument("script", metavar="SCRIPT.py")
@run_options
@checks_option
@json_option
def command(script: str, setup: Setup, json_path: str | None) -> None:
    """Run the function `scenario(sim)` of SCRIPT.py under the checks.

    The name of a catalogue entry runs its main trigger, with no defect unless you add one.
    """
    check_outputs(setup, json_path, script)
    with running_users_code(json_path):
        target = EntryTarget(script) if script in entries() else ScriptTarget(script)
        run = target.run(setup)
    conclude_run(run, again(["run", script], setup), json_path)
