"""`l0sim repro`."""

import click

from adapter.defects import find_defect
from l0lab.catalogue import entries, find_entry
from l0lab.catalogue.reproduction import reproduce
from l0lab.catalogue.text import render_reproduction, render_verdicts
from l0lab.commands.options import json_option, run_options, running_users_code
from l0lab.commands.reporting import again, conclude, guard_outputs
from l0lab.results.run import FORMAT
from l0lab.running.adapter_names import plain_adapter
from l0lab.running.setup import Setup
from l0sim import InputError


@click.command("repro")
@click.argument("names", metavar="NAME...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Run every entry, and print a line each.")
@run_options
@json_option
def command(names: tuple[str, ...], everything: bool, setup: Setup, json_path: str | None) -> None:
    """Run catalogue entries before and after their fix, side by side.

    A preset such as --adapter v1@2025.0.3 runs as it is, against the plain adapter. With --all,
    --adapter leaves out the entries of other adapters.

    Exits with 0 when each draws its own rule before its fix, and is clean after.
    """
    if bool(names) == everything:
        raise InputError(f"give either --all or some of: {', '.join(entries())}")
    chosen = [find_entry(name) for name in dict.fromkeys(names or entries())]
    if everything and (adapter := plain_adapter(setup.adapter)):
        chosen = [
            entry for entry in chosen if adapter in find_defect(entry.name).adapters
        ] or chosen
    if setup.timeline is not None and len(chosen) > 1:
        raise InputError("--timeline shows one run, so give one entry")
    guard_outputs(setup, {"--json": json_path})
    with running_users_code(json_path):
        results = [reproduce(entry, setup) for entry in chosen]
    blocks = [
        render_reproduction(result, again(["repro", result.entry.name], setup))
        for result in results
        if names or not result.reproduced
    ]
    data = {"format": FORMAT, "bugs": [result.as_data() for result in results]}
    failed = not all(result.reproduced for result in results)
    text = "\n\n".join([*blocks, render_verdicts(results)])
    conclude(text, data, json_path, failed, unwritten=results[0].outcomes[0].before.unwritten)
