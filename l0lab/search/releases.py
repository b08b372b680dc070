"""Which of Intel's releases have a target's fault."""

from collections.abc import Callable
from typing import NamedTuple

from adapter.intel.releases import RELEASES, Release
from l0lab.catalogue import find_entry
from l0lab.compare.bisection import find_span
from l0lab.results.run import Run
from l0lab.running.adapter_names import plain_adapter, releases_with
from l0lab.running.runner import run_scenario
from l0lab.running.setup import Setup
from l0lab.search.targets import EntryTarget, Target
from l0sim import InputError

_OTHER_SCHEDULES = ("lazy", *(f"random:{seed}" for seed in range(12)))
"""Tried in turn for an entry that depends on timing, since each release spends its own time."""


class Trial(NamedTuple):
    run: Run
    is_faulty: bool
    on_the_twin_too: bool = False
    """Then another bug of the release draws the rule, and hides whether this one is there."""

    @property
    def lacks_a_feature(self) -> bool:
        """Whether all that went wrong is that the release cannot run the target."""
        return bool(self.run.errors) and all(
            error.rule == "SCENARIO-CALL-FAILED" and "UNSUPPORTED_FEATURE" in error.message
            for error in self.run.errors
        )

    @property
    def is_doubtful(self) -> bool:
        doubts = self.on_the_twin_too, self.lacks_a_feature, self.run.verdict == "inconclusive"
        return not self.is_faulty and any(doubts)

    @property
    def outcome(self) -> str:
        if self.lacks_a_feature and not self.is_faulty:
            return "cannot run it: UNSUPPORTED_FEATURE"
        rules = ", ".join(dict.fromkeys(error.rule for error in self.run.errors))
        if self.on_the_twin_too:
            return f"cannot tell: {rules}, but on the twin too"
        return rules or ("inconclusive" if self.run.inconclusive else "no error")


class ReleaseSearch:
    """Tries releases on a target, and follows one fault: `rule`, or the entry's, or the first."""

    def __init__(
        self, target: Target, choices: Setup, adapter: str | None = None, rule: str | None = None
    ) -> None:
        self._target = target
        self._choices = choices
        self._adapter = adapter or plain_adapter(target.setup.adapter)
        if self._adapter not in (None, "v1", "v2"):
            raise InputError(f"Intel's releases have v1 and v2, and no {self._adapter}")
        self._counts_warnings = rule is not None
        self._entry = find_entry(target.name) if isinstance(target, EntryTarget) else None
        self._trials: dict[str, Trial] = {}
        self.releases = releases_with(self._adapter)
        self.rules = [rule] if rule else []
        """A finding of any of these is the fault."""
        if self._entry and not rule:
            self.rules += self._entry.cases[0].rules_on(str(Release(RELEASES[-1], self._adapter)))

    @property
    def trials(self) -> dict[str, Trial]:
        """Those so far, oldest release first."""
        return {each: self._trials[each] for each in self.releases if each in self._trials}

    def span(self, on_trial: Callable[[], object] = bool) -> tuple[str, str] | None:
        """Return the first and last faulty release, or None if none is."""

        def is_faulty(release: str) -> bool:
            trial = self.trial(release)
            on_trial()
            return trial.is_faulty

        return find_span(self.releases, is_faulty)

    def trial(self, release: str) -> Trial:
        if release not in self._trials:
            spelled = ":".join(filter(None, ("intel", release, self._adapter)))
            self._trials[release] = self._try(self._choices | Setup(adapter=spelled))
        return self._trials[release]

    def _try(self, setup: Setup) -> Trial:
        run = self._target.run(setup)
        if not self.rules and not Trial(run, False).lacks_a_feature:
            self.rules += [error.rule for error in run.errors[:1]]
        may_search = self._entry and self._entry.timing_dependent and setup.schedule is None
        if may_search and not self._drawn(run) and not Trial(run, False).lacks_a_feature:
            others = (self._target.run(setup | Setup(schedule=each)) for each in _OTHER_SCHEDULES)
            run = next(filter(self._drawn, others), run)
        drawn = self._drawn(run)
        is_hidden = bool(drawn) and drawn <= self._drawn_by_twins(setup, run.schedule)
        return Trial(run, bool(drawn) and not is_hidden, is_hidden)

    def _drawn(self, run: Run) -> set[str]:
        findings = run.findings if self._counts_warnings else run.errors
        return {found.rule for found in findings}.intersection(self.rules)

    def _drawn_by_twins(self, setup: Setup, schedule: str) -> set[str]:
        # A twin stands only for the entry's own rule, and a variable may be all that sets it apart.
        if self._entry is None or self._counts_warnings or setup.env:
            return set()
        setup |= Setup(schedule=schedule)
        twins = (case for case in self._entry.cases if case.twin)
        runs = (run_scenario(twin.scenario, twin.setup | setup) for twin in twins)
        return {rule for run in runs for rule in self._drawn(run)}
