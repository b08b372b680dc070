"""Whether a build has an entry's bug. It has other bugs too, so only the entry's rule counts."""

from collections.abc import Iterable
from typing import NamedTuple

from l0lab.catalogue.entry import Case
from l0lab.results.coverage import Check
from l0lab.results.run import Run


class Presence(NamedTuple):
    has_bug: bool | None
    """None if the runs cannot tell."""
    why: str


def presence_in(runs: Iterable[tuple[Case, Run]]) -> Presence:
    pairs = list(runs)
    triggers = [(case, run) for case, run in pairs if not case.twin]
    in_twins = {error.rule for case, run in pairs if case.twin for error in run.errors}
    drawn = [
        error.rule
        for case, run in triggers
        for error in run.errors
        if error.rule in case.rules_on(run.adapter)
    ]
    if own := [rule for rule in drawn if rule not in in_twins]:
        return Presence(True, own[0])
    if drawn:
        return Presence(None, f"{drawn[0]}, but on the twin too")
    for case, run in triggers:
        if Check.LEAKS not in run.coverage.checks and run.errors:
            return Presence(None, f"the trigger ended early: {run.errors[-1].message}")
        if run.inconclusive or any(s.rule in case.rules_on(run.adapter) for s in run.suppressed):
            return Presence(None, next(iter(run.inconclusive), "a finding is suppressed"))
    others = ", ".join(dict.fromkeys(error.rule for _, run in triggers for error in run.errors))
    case, run = triggers[0]
    absent = f"no {' or '.join(case.rules_on(run.adapter))}"
    return Presence(False, absent + f", though {others}" * bool(others))
