"""`l0sim bugs`."""

import os
from contextlib import chdir
from typing import Any, NoReturn

import click

from l0lab.catalogue import entries, find_entry
from l0lab.catalogue.entry import Entry
from l0lab.catalogue.known import known_bug, workarounds_of
from l0lab.catalogue.text import render_catalogue, render_entry
from l0lab.commands.help import Command
from l0lab.commands.options import find_modules_here, json_option
from l0lab.commands.reporting import conclude
from l0lab.naming.sources import adapter_behind, run_and_name
from l0lab.reports.files import check_outputs
from l0lab.reports.streams import say
from l0lab.reproducers.report import report_of_entry, report_of_scenario
from l0lab.results.run import FORMAT
from l0lab.running.runner import running_users_code
from l0lab.running.scripts import ScriptFile
from l0lab.running.setup import Setup
from l0sim import InputError

_KEYS = "name", "title", "adapter", "upstream", "releases", "needs_expectation", "timing_dependent"


@click.command(
    "bugs",
    cls=Command,
    examples=[
        "l0sim bugs",
        "l0sim bugs finish-trusts-last-command            # its story, releases and workarounds",
        "l0sim bugs event-cache-mixed-kinds --report out",
    ],
)
@click.argument("name", required=False)
@click.option(
    "--report",
    "folder",
    metavar="DIR",
    help="Write a text and stand-alone reproducers for upstream. NAME may then be SCRIPT.py. "
    "Nothing is sent.",
)
@click.option("--adapter", metavar="NAME", help="What to run SCRIPT.py on, in place of its own.")
@json_option
def command(
    name: str | None, folder: str | None, adapter: str | None, json_path: str | None
) -> None:
    """List the catalogue of upstream bugs, or show the entry NAME in full.

    --report writes report.md, reproducer.c against that release's ur_api.h, and for a bug that
    default settings can meet, reproducer.cpp in plain SYCL. It replaces no file. A program prints
    FAIL and exits with 1 at wrong bytes, a wrong answer, a failed call or a wait of 30 s. A leak
    shows with UR_L0_LEAKS_DEBUG=1. A scenario with calls that have no C form is refused, and an
    injected fault is only marked.
    """
    find_modules_here([name or ""])
    if adapter is not None and not (folder and (name or "").endswith(".py")):
        raise InputError("--adapter goes with SCRIPT.py and --report")
    if folder is not None:
        if name is None:
            raise InputError("--report needs the name of an entry, or SCRIPT.py")
        _write_report(name, folder, Setup(adapter=adapter), json_path)
    check_outputs({"--json": json_path})
    with running_users_code(json_path == "-"):
        chosen = list(entries().values()) if name is None else [find_entry(name)]
    text = render_catalogue(chosen) if name is None else render_entry(chosen[0], name)
    conclude(text, {"format": FORMAT, "bugs": [*map(_as_data, chosen)]}, json_path, 0)


def _as_data(entry: Entry) -> dict[str, Any]:
    known, risk = known_bug(entry, workarounds_of(entry)), entry.risk
    return {key: getattr(entry, key) for key in _KEYS} | {
        "link": known.link,
        "fixed_in": known.fixed_in if entry.span else None,
        "workarounds": known.workarounds,
        "reach": risk and risk.reach.name.lower(),
        "takes": risk and risk.takes,
        "harm": risk and risk.harm.value,
    }


def _write_report(name: str, folder: str, setup: Setup, json_path: str | None) -> NoReturn:
    with running_users_code(json_path == "-"), chdir(os.curdir):
        if name.endswith(".py"):
            scenario, own = ScriptFile.read(name).load()
            run = run_and_name(scenario, own | setup)
            if not run.errors:
                say(f"{name} draws no error on {run.adapter}. --adapter names a release to try.")
            files = report_of_scenario(scenario, own | setup, run, adapter_behind(run, own | setup))
        else:
            files = report_of_entry(find_entry(name))
    paths = {os.path.join(folder, file): contents for file, contents in files.items()}
    # A report is a draft, which its sender may have gone on to edit.
    for path in filter(os.path.lexists, paths):
        raise InputError(f"{path} is there already. Give --report a new folder")
    try:
        os.makedirs(folder, exist_ok=True)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"cannot make the folder {folder!r}: {reason}") from None
    check_outputs({"--json": json_path}, [name, *paths])
    text = f"Wrote {', '.join(paths)}. Nothing was sent."
    conclude(text, {"format": FORMAT, "files": list(paths)}, json_path, 0, files=paths)
