"""Checks that `l0sim bisect` gives each entry the releases that the catalogue lists.

Run `python benchmarks/ranges.py [NAME...]`. It needs Linux on x86-64, and installs every release.
It prints each disagreement, and exits with 1 if there is one.
"""

import itertools
import sys
from functools import partial

import click

from l0lab import Setup
from l0lab.catalogue import entries, find_entry
from l0lab.commands.options import find_modules_here
from l0lab.executors import open_executor
from l0lab.search.releases import ReleaseSearch
from l0lab.search.targets import EntryTarget


def spelled(span):
    return " to ".join(dict.fromkeys(span)) if span else "none"


def check(every, name):
    """Return whether the binaries agree with the entry, and what they showed."""
    defect, search = find_entry(name).find_defect(), ReleaseSearch(EntryTarget(name), Setup())
    shipped = defect and defect.shipped
    listed, found = shipped and (shipped.first, shipped.last), search.span()
    for release in search.releases if every else ():
        search.trial(release)
    agrees = listed == found and all(
        trial.is_faulty == bool(shipped and shipped.covers(release))
        for release, trial in search.trials.items()
    )
    lines = [f"{name}: listed {spelled(listed)}, bisect {spelled(found)}"]
    marked = {r: f"{'*' if t.is_faulty else ' '} {t.outcome}" for r, t in search.trials.items()}
    for outcome, group in itertools.groupby(marked, marked.get):
        releases = list(group)
        lines.append(f"  {spelled((releases[0], releases[-1])):22}{outcome}")
    return agrees, "\n".join(lines)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--every", is_flag=True, help="Also try the releases that bisect skips.")
@click.option("--show", is_flag=True, help="Print what the releases draw, even if they agree.")
@click.option("--jobs", default=1)
def main(names, every, show, jobs):
    find_modules_here(names)
    names, agreed = names or list(entries()), 0
    with open_executor(jobs) as executor:
        for agrees, text in executor.map(partial(check, every), names):
            agreed += agrees
            if show or not agrees:
                print(text if agrees else f"DISAGREES {text}", flush=True)
    print(f"{agreed} of {len(names)} entries agree with their listed releases.")
    sys.exit(agreed != len(names))


if __name__ == "__main__":
    main()
