"""Runs an entry before and after its fix."""

from typing import Any, NamedTuple

from attrs import evolve, frozen

from adapter.intel.builds import find_build
from adapter.intel.releases import names_a_build
from l0lab.catalogue.entry import Case, Entry
from l0lab.results.run import Run
from l0lab.running.adapter_names import plain_adapter
from l0lab.running.runner import run_scenario
from l0lab.running.setup import Setup

_FALLBACK_SCHEDULES = tuple(f"random:{seed}" for seed in range(100))
"""Tried in turn for a timing-dependent trigger, since a change of costs can hide its bug."""


class Outcome(NamedTuple):
    case: Case
    before: Run
    after: Run

    def as_data(self) -> dict[str, Any]:
        return {"before": self.before.as_data(), "after": self.after.as_data()}


@frozen
class Reproduction:
    entry: Entry
    outcomes: list[Outcome]

    @property
    def shortfall(self) -> str | None:
        """What keeps the entry from counting as reproduced."""
        for case, before, after in self.outcomes:
            if after.errors:
                return f"{after.errors[0].rule} after the fix: {case.title}"
            if case.twin and before.errors:
                return f"{before.errors[0].rule} on the twin: {case.title}"
            if not case.twin and not before.errors:
                return f"no error before the fix: {case.title}"
            if not case.twin and not case.shows_in(before):
                wanted = " or ".join(case.rules_on(before.adapter))
                return f"{before.errors[0].rule} before the fix, but no {wanted}: {case.title}"
        return None

    @property
    def reproduced(self) -> bool:
        return self.shortfall is None

    def as_data(self) -> dict[str, Any]:
        cases = [
            {
                "title": each.case.title,
                "twin": each.case.twin,
                "rules": list(each.case.rules_on(each.before.adapter)),
                **each.as_data(),
            }
            for each in self.outcomes
        ]
        main = self.outcomes[0].as_data()
        return {"name": self.entry.name, "reproduced": self.reproduced, **main, "cases": cases}


def reproduce(entry: Entry, choices: Setup | None = None) -> Reproduction:
    """Run each case with and without the entry's defect. `choices` override the case's own.

    An adapter in `choices` that is not a plain one runs as it is, against the plain one.
    A timeline shows the first case before the fix.
    """
    choices = choices or Setup()
    return Reproduction(entry, [_run_case(entry, case, choices) for case in entry.cases])


def _run_case(entry: Entry, case: Case, choices: Setup) -> Outcome:
    own = Setup(adapter=entry.adapter) | case.setup
    faulty = own | (choices if case is entry.cases[0] else evolve(choices, timeline=None))
    build = faulty.adapter or ""
    # Left to itself, a build would choose by the device, and not by the entry.
    if (
        own.adapter == "v2"
        and names_a_build(build)
        and not plain_adapter(build)
        and find_build(build).has("v2")
    ):
        faulty |= Setup(adapter=f"{build}:v2")
    fixed = evolve(faulty, timeline=None) | Setup(
        adapter=plain_adapter(faulty.adapter) or own.adapter
    )
    if faulty.adapter == fixed.adapter:
        faulty |= Setup(defects=(entry.name,))
    may_search = entry.timing_dependent and not case.twin and choices.schedule is None
    before = run_scenario(case.scenario, faulty)
    if may_search and not case.shows_in(before):
        runs = (
            run_scenario(case.scenario, faulty | Setup(schedule=s)) for s in _FALLBACK_SCHEDULES
        )
        before = next(filter(case.shows_in, runs), before)
    after = run_scenario(case.scenario, fixed | Setup(schedule=before.schedule))
    if may_search and not after.errors and after.schedule != "timed":
        timed = run_scenario(case.scenario, fixed | Setup(schedule="timed"))
        after = timed if timed.errors else after
    return Outcome(case, before, after)
