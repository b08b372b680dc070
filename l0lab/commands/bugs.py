"""`l0sim bugs`."""

import click

from l0lab.catalogue import entries, find_entry
from l0lab.catalogue.text import render_catalogue, render_entry
from l0lab.commands.options import find_modules_here, json_option, running_users_code
from l0lab.commands.reporting import conclude
from l0lab.reports.files import check_outputs
from l0lab.results.run import FORMAT

_KEYS = "name", "title", "adapter", "upstream", "releases", "needs_expectation", "timing_dependent"


@click.command("bugs")
@click.argument("name", required=False)
@json_option
def command(name: str | None, json_path: str | None) -> None:
    """List the catalogue of upstream bugs, or show the entry NAME in full."""
    find_modules_here([name or ""])
    check_outputs({"--json": json_path})
    with running_users_code(json_path == "-"):
        chosen = list(entries().values()) if name is None else [find_entry(name)]
    text = render_catalogue(chosen) if name is None else render_entry(chosen[0], name)
    bugs = [{key: getattr(entry, key) for key in _KEYS} for entry in chosen]
    conclude(text, {"format": FORMAT, "bugs": bugs}, json_path, 0)
