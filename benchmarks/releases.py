"""Runs each entry's triggers on every release of Intel's binaries. This installs them all.

    python benchmarks/releases.py [NAME...]

It prints the errors that the triggers draw and the twins do not. Each defect's `shipped` comes
from here. A release's other bugs draw errors too, so compare the rules with `l0sim repro`.
"""

import itertools
import sys

from adapter.intel.releases import FIRST_WITH_V2, RELEASES, Release
from l0lab import Setup, run_scenario
from l0lab.catalogue import entries

SCHEDULES = ("lazy", *(f"random:{seed}" for seed in range(8)))


def errors(entry, case, release, schedule=None):
    adapter = f"intel:{release}:{case.setup.adapter or entry.adapter}"
    if adapter.endswith("v2") and not Release(release).is_at_least(FIRST_WITH_V2):
        return {}
    run = run_scenario(case.scenario, case.setup | Setup(adapter=adapter, schedule=schedule))
    return {error.rule: error.message for error in run.errors}


def verdict(entry, release):
    found, background = {}, {}
    for case in entry.cases:
        (background if case.twin else found).update(errors(entry, case, release))
    for schedule in SCHEDULES if entry.timing_dependent else ():
        found = found or errors(entry, entry.cases[0], release, schedule)
    if "UNSUPPORTED_FEATURE" in found.get("SCENARIO-CALL-FAILED", ""):
        return "lacks the feature"
    own = ", ".join(rule for rule in found if rule not in background) or "clean"
    return own + f" (the twin too: {', '.join(background)})" * bool(background)


for name in sys.argv[1:] or entries():
    print(name, flush=True)
    entry = entries()[name]
    for result, group in itertools.groupby(RELEASES, lambda release: verdict(entry, release)):  # noqa: B023
        first, *rest = group
        print(f"  {' to '.join([first, *rest[-1:]]):22} {result}", flush=True)
