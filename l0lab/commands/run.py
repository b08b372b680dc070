"""`l0sim run`."""

import os
from contextlib import chdir

import click

from l0lab.catalogue import entries
from l0lab.commands.options import (
    checks_option,
    json_option,
    kernel_options,
    run_options,
    running_users_code,
    verdict_option,
)
from l0lab.commands.reporting import again, conclude_run, guard_outputs
from l0lab.running.runner import run_scenario
from l0lab.running.scripts import ScriptFile
from l0lab.running.setup import Setup
from l0lab.search.targets import EntryTarget


@click.command("run")
@click.argument("script", metavar="SCRIPT.py")
@run_options
@checks_option
@kernel_options
@verdict_option
@json_option
def command(script: str, setup: Setup, require_verdict: bool, json_path: str | None) -> None:
    """Run the function `scenario(sim)` of SCRIPT.py under the checks.

    The name of a catalogue entry runs its main trigger, with no defect unless you add one.
    """
    with running_users_code(json_path):
        guard_outputs(setup, {"--json": json_path}, [script])
        # The script may change the current folder.
        outputs = {
            "--json": os.path.abspath(json_path) if json_path and json_path != "-" else json_path
        }
        if setup.timeline is not None:
            setup |= Setup(timeline=os.path.abspath(setup.timeline))
        with chdir(os.curdir):
            if script in entries():
                entry = EntryTarget(script)
                scenario, own = entry.scenario, entry.setup
            else:
                scenario, own = ScriptFile.read(script).load()
            guard_outputs(own | setup, outputs, [script])
            run = run_scenario(scenario, own | setup)
    conclude_run(run, again(["run", script], setup), json_path, require_verdict)
