"""`l0sim run`."""

import os
from contextlib import chdir

import click

from l0lab.catalogue import entries, names_an_entry
from l0lab.commands.guards import guard_outputs
from l0lab.commands.help import Command
from l0lab.commands.options import (
    baseline_option,
    checks_option,
    find_modules_here,
    kernel_options,
    run_options,
    verdict_option,
)
from l0lab.commands.outputs import Outputs, output_options
from l0lab.commands.reporting import conclude_run
from l0lab.naming.sources import run_and_name
from l0lab.running.runner import running_users_code
from l0lab.running.scripts import ScriptFile
from l0lab.running.setup import Setup
from l0lab.search.targets import EntryTarget


@click.command(
    "run",
    cls=Command,
    examples=[
        "l0sim run mine.py",
        "l0sim run mine.py --adapter intel:2026.2.1:v2  # on Intel's binary",
        "l0sim run mine.py --fault device-lost:3        # on an error path",
    ],
)
@click.argument("script", metavar="SCRIPT.py")
@run_options
@baseline_option
@checks_option
@kernel_options
@verdict_option
@output_options
def command(script: str, setup: Setup, require_verdict: bool, outputs: Outputs) -> None:
    """Run the function `scenario(sim)` of SCRIPT.py under the checks.

    The name of a catalogue entry runs its main trigger, with no defect unless you add one.
    """
    find_modules_here([script])
    with running_users_code(outputs.take_stdout):
        guard_outputs(setup, outputs.by_option, [script])
        # The script may change the current folder.
        paths = {
            option: os.path.abspath(path) if path and path != "-" else path
            for option, path in outputs.by_option.items()
        }
        if setup.timeline is not None:
            setup |= Setup(timeline=os.path.abspath(setup.timeline))
        with chdir(os.curdir):
            if names_an_entry(script):
                entry = EntryTarget(script)
                scenario, own = entry.scenario, entry.setup
            else:
                scenario, own = ScriptFile.read(script).load()
            guard_outputs(own | setup, paths, [script])
            run = run_and_name(scenario, own | setup, may_repeat=script in entries())
    conclude_run(run, ["run", script], setup, outputs, require_verdict)
