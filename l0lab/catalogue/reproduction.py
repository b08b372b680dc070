"""Runs an entry before and after its fix."""

from typing import Any, NamedTuple

from attrs import frozen

from l0lab.catalogue.entry import Case, Entry
from l0lab.running.result import Run
from l0lab.running.runner import run_scenario
from l0lab.running.setup import Setup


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
        return None

    @property
    def reproduced(self) -> bool:
        return self.shortfall is None

    def as_data(self) -> dict[str, Any]:
        cases = [{"title": o.case.title, "twin": o.case.twin, **o.as_data()} for o in self.outcomes]
        main = self.outcomes[0].as_data()
        return {"name": self.entry.name, "reproduced": self.reproduced, **main, "cases": cases}


def reproduce(entry: Entry, choices: Setup | None = None) -> Reproduction:
    """Run each case with and without the entry's defect. `choices` override the case's own."""
    outcomes = []
    for case in entry.cases:
        after = Setup(adapter=entry.adapter) | case.setup | (choices or Setup())
        before = after | Setup(defects=(entry.name,))
        runs = run_scenario(case.scenario, before), run_scenario(case.scenario, after)
        outcomes.append(Outcome(case, *runs))
    return Reproduction(entry, outcomes)
