"""Runs an entry before and after its fix."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from attrs import evolve, frozen

from adapter.common.settings import understood
from adapter.intel.builds import find_build
from adapter.intel.releases import names_a_build
from l0lab.catalogue.entry import SYMPTOMS_OF_FREED_MEMORY, Case, Entry
from l0lab.catalogue.presence import Presence, presence_in
from l0lab.results.coverage import Check
from l0lab.results.run import Run
from l0lab.running.adapter_names import of_the_kind, plain_adapter
from l0lab.running.runner import run_scenario
from l0lab.running.setup import Setup
from l0sim import InputError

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
    has_an_after: bool = True
    """False where one build was asked about. The runs `after` are then the correct model's."""
    by_rule: bool = False
    """Whether an adapter that may have other bugs has a part in it."""

    @property
    def before(self) -> Presence:
        found = presence_in((each.case, each.before) for each in self.outcomes)
        adapter = self.outcomes[0].before.adapter
        frees = self.entry.cases[0].on_intel == SYMPTOMS_OF_FREED_MEMORY
        if found.has_bug is False and frees and names_a_build(adapter):
            sanitizer = find_build(adapter).sanitizer
            if sanitizer is None or not sanitizer.sees_freed_memory:
                return Presence(None, "no symptom, but it takes AddressSanitizer to see this one")
        return found

    @property
    def after(self) -> Presence:
        return presence_in((each.case, each.after) for each in self.outcomes)

    @property
    def shortfall(self) -> str | None:
        """What keeps the entry from counting as reproduced."""
        return self._shortfall_by_rule() if self.by_rule else self._shortfall_of_the_model()

    @property
    def reproduced(self) -> bool:
        return self.shortfall is None

    def sides_of(self, outcome: Outcome) -> dict[str, Run]:
        """Return the runs that were asked for, by what they are called."""
        if self.has_an_after:
            return {"before": outcome.before, "after": outcome.after}
        return {"build": outcome.before}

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
        return {
            "name": self.entry.name,
            "reproduced": self.reproduced,
            "has_bug": self.before.has_bug,
            "has_bug_after": self.after.has_bug if self.has_an_after else None,
            **self.outcomes[0].as_data(),
            "cases": cases,
        }

    def _shortfall_by_rule(self) -> str | None:
        before, after = self.before, self.after
        if not self.has_an_after:
            return None if before.has_bug else before.why
        if after.has_bug is not False:
            return f"{'still there' if after.has_bug else 'cannot tell'} after: {after.why}"
        if not before.has_bug:
            return f"{'cannot tell' if before.has_bug is None else 'absent'} before: {before.why}"
        for case, faulty, fixed in self.outcomes:
            old = {error.rule for error in faulty.errors}
            # What the bug cut short may have hidden the other faults of a build.
            is_comparable = Check.LEAKS in faulty.coverage.checks and names_a_build(faulty.adapter)
            for error in fixed.errors if is_comparable else ():
                if error.rule not in old:
                    return f"{error.rule} is new after the fix: {case.title}"
        return None

    def _shortfall_of_the_model(self) -> str | None:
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


def reproduce(entry: Entry, choices: Setup | None = None, after: str | None = None) -> Reproduction:
    """Run each case with and without the entry's defect. `choices` override the case's own.

    An adapter in `choices` that is not a plain one runs as it is, against `after` or else the
    plain one. A timeline shows the first case before the fix.
    """
    choices = choices or Setup()
    outcomes = [_run_case(entry, case, choices, after) for case in entry.cases]
    is_one_build = after is None and names_a_build(choices.adapter)
    return Reproduction(entry, outcomes, not is_one_build, is_one_build or after is not None)


def _run_case(entry: Entry, case: Case, choices: Setup, later: str | None) -> Outcome:
    own = Setup(adapter=entry.adapter) | case.setup
    faulty = own | (choices if case is entry.cases[0] else evolve(choices, timeline=None))
    faulty |= Setup(adapter=_of_the_kind(faulty.adapter, own.adapter, faulty))
    plain = plain_adapter(faulty.adapter) or own.adapter
    fixed = evolve(faulty, timeline=None, adapter=_of_the_kind(later, plain, faulty) or plain)
    if faulty.adapter == plain:
        if (defect := entry.find_defect()) is None:
            raise InputError(
                f"the entry {entry.name} has no defect to put into the Python adapter. Give it "
                "one, or name a release, a preset or a build with --before"
            )
        faulty |= Setup(defects=(defect,))
    if names_a_build(faulty.adapter) and not names_a_build(fixed.adapter):
        fixed = evolve(fixed, env=understood(fixed.env))
    may_search = entry.timing_dependent and not case.twin and choices.schedule is None
    before = _search(case, faulty, _FALLBACK_SCHEDULES * may_search)
    # Another adapter makes other choices, so one schedule proves little of it.
    schedules = ("timed", *_FALLBACK_SCHEDULES * (later is not None)) * may_search
    after = run_scenario(case.scenario, fixed | Setup(schedule=before.schedule))
    if schedules and not case.shows_in(after) and (later or not after.errors):
        other = _search(case, fixed | Setup(schedule=schedules[0]), schedules[1:])
        after = other if case.shows_in(other) or (other.errors and not later) else after
    return Outcome(case, before, after)


def _search(case: Case, setup: Setup, schedules: Sequence[str]) -> Run:
    """Return the first run that shows the bug, or else that of the setup's own schedule."""
    first = run_scenario(case.scenario, setup)
    others = (run_scenario(case.scenario, setup | Setup(schedule=each)) for each in schedules)
    return first if case.shows_in(first) else next(filter(case.shows_in, others), first)


def _of_the_kind(adapter: str | None, kind: str | None, setup: Setup) -> str | None:
    """Left to itself, a build would choose by the device, and not by the entry."""
    return of_the_kind(adapter, kind) if kind == "v2" or setup.device is not None else adapter
