"""`l0sim doctor`."""

import click
from attrs import asdict

from l0lab.commands.help import Command
from l0lab.commands.options import json_option
from l0lab.commands.reporting import conclude
from l0lab.native.needs import Need, cache_bytes, needs
from l0lab.reports.files import check_outputs
from l0lab.reports.text import table, wrap
from l0lab.results.run import FORMAT
from l0sim import format_bytes
from l0sim.native import cache_directory


@click.command("doctor", cls=Command, examples=["l0sim doctor"])
@json_option
def command(json_path: str | None) -> None:
    """Say what is installed, what is missing and how to get it, and how large the cache is.

    It installs nothing. Scenarios, logs and the catalogue need none of these on the Python
    adapters, so the exit status is 0 whatever is missing.
    """
    check_outputs({"--json": json_path})
    found, sizes = needs(), cache_bytes()
    cache = f"The cache is {cache_directory()}, with {_size(sum(sizes.values()))}."
    rows = [(f"  {folder}/", _size(size)) for folder, size in sizes.items()]
    text = "\n".join([*map(_render, found), "", cache, *([table(rows, "<>")] if rows else [])])
    data = {
        "format": FORMAT,
        "needs": list(map(asdict, found)),
        "cache": str(cache_directory()),
        "cache_bytes": sizes,
    }
    conclude(text, data, json_path, 0)


def _render(need: Need) -> str:
    if need.is_met:
        return f"ok       {need.name}: {need.state}"
    advice = wrap(f"It is needed for {need.purpose}. {need.cure}", " " * 9)
    return f"missing  {need.name}: {need.state}\n{advice}"


def _size(size: int) -> str:
    return f"{size / 2**20:,.0f} MiB" if size >= 2**20 else format_bytes(size)
