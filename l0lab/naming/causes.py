"""Finds the defect behind a finding, by running the same calls on a model with and without it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from attrs import evolve

from adapter.common.rules import STALE_READ, USE_AFTER_FREE
from adapter.intel.releases import choice_of, selecting
from adapter.presets import Preset
from l0lab.catalogue.entry import SYMPTOMS_OF_FREED_MEMORY
from l0lab.errors import InternalError
from l0lab.naming.guesses import kind_of, symptom_of
from l0lab.results.coverage import Check
from l0lab.results.finding import ReportedFinding
from l0lab.results.run import Run
from l0lab.running.adapter_names import plain_adapter
from l0lab.running.setup import Setup
from l0sim import InputError

Repeat = Callable[[Setup], Run]
"""Makes a program's calls again. It runs none of the user's code."""

_MOST_CALLS = 400_000
"""In all the runs together, which is some tens of seconds."""
_LEAST_FOR_A_RUN = 2_000
_TRIED_ALONE = 3


class Budget:
    def __init__(self, run: Run) -> None:
        self.runs = _MOST_CALLS // max(sum(run.ur_calls.values()), _LEAST_FOR_A_RUN)


class Model:
    """One of the Python adapters with some defects, of which a run may leave any out."""

    def __init__(self, repeat: Repeat, setup: Setup, budget: Budget) -> None:
        self._repeat = repeat
        self._setup = evolve(setup, timeline=None, suppress=None, baseline=None, observers=())
        self._budget = budget
        self._runs: dict[object, Run | None] = {}
        name = setup.adapter or ""
        shipped = Preset.parse(name).defects if "@" in name else []
        self.defects = [*dict.fromkeys([*setup.defect_names, *shipped])]

    def counterpart(self, finding: ReportedFinding) -> ReportedFinding | None:
        """Return the model's own finding of the same fault."""
        run = self._without(())
        errors = run.errors if run else []
        alike = [each for each in errors if kind_of(each.rule) == kind_of(finding.rule)]
        marks = symptom_of(finding).marks
        if not alike and kind_of(finding.rule) in SYMPTOMS_OF_FREED_MEMORY:
            alike = [each for each in errors if _may_have_caused(each, marks)]
        return max(
            alike,
            key=lambda each: (
                each.locations[:1] == finding.locations[:1],
                len(symptom_of(each).marks & marks),
                each.message == finding.message,
            ),
            default=None,
        )

    def is_no_defects(self, finding: ReportedFinding) -> bool:
        run = self._without(self.defects)
        return run is not None and _has(run, finding)

    def cause_of(self, finding: ReportedFinding, likely: Sequence[str]) -> str | None:
        """`finding` is the model's own, and `likely` have shown its like.

        Leaving any defect out shifts the timing, so a cause must be likely or show it alone.
        """
        suspects = [name for name in likely if name in self.defects]
        needed = []
        for name in suspects[:_TRIED_ALONE]:
            if self._is_gone(finding, [name]):
                if self._is_enough(finding, name):
                    return name
                needed.append(name)
        last = self._last_to_go(finding, [*dict.fromkeys([*suspects, *self.defects])])
        if last and self._is_enough(finding, last):
            return last
        return next(iter(needed), last if last in suspects else None)

    def _last_to_go(self, finding: ReportedFinding, order: Sequence[str]) -> str | None:
        """Leave defects out in that order. Return the one with which the finding goes."""
        if not order or not self._is_gone(finding, order):
            return None
        too_few, enough = 0, len(order)
        while enough - too_few > 1:
            middle = (too_few + enough) // 2
            if self._without(order[:middle]) is None:
                return None
            is_gone = self._is_gone(finding, order[:middle])
            too_few, enough = (too_few, middle) if is_gone else (middle, enough)
        return order[too_few]

    def _is_enough(self, finding: ReportedFinding, name: str) -> bool:
        run = self._without(each for each in self.defects if each != name)
        return run is not None and _has(run, finding)

    def is_cleared_by(self, finding: ReportedFinding, workaround: Mapping[str, str]) -> bool:
        """Whether the finding goes, and no new kind of error comes."""
        setup, before = self._setup, self._without(())
        env = {name: value for name, value in {**setup.env, **workaround}.items() if value}
        other = next((each for each in ("v1", "v2") if workaround == choice_of(each)), None)
        if other and before:
            adapter = before.adapter.replace(plain_adapter(before.adapter) or other, other)
            env = {name: value for name, value in env.items() if name not in selecting(other)}
            setup = evolve(setup, adapter=adapter, defects=())
        run = self._run(frozenset(workaround.items()), evolve(setup, env=env))
        if run is None or before is None or _ends_sooner(run, before):
            return False
        return {each.rule for each in run.errors} <= {e.rule for e in before.errors} - {
            finding.rule
        }

    def _is_gone(self, finding: ReportedFinding, left_out: Iterable[str]) -> bool:
        run, before = self._without(left_out), self._without(())
        return bool(run and before and not (_has(run, finding) or _ends_sooner(run, before)))

    def _without(self, left_out: Iterable[str]) -> Run | None:
        names, setup = frozenset(left_out), self._setup
        pairs = zip(setup.defects, setup.defect_names, strict=True)
        kept = [defect for defect, name in pairs if name not in names]
        return self._run(names, evolve(setup, defects=kept, without=names))

    def _run(self, key: object, setup: Setup) -> Run | None:
        if key not in self._runs:
            self._runs[key] = None
            self._budget.runs -= 1
            # Not every set of defects has been run together before, and a name is only an extra.
            with suppress(InputError, InternalError):
                self._runs[key] = self._repeat(setup) if self._budget.runs >= 0 else None
        return self._runs[key]


def _may_have_caused(use: ReportedFinding, marks: frozenset[str]) -> bool:
    """A mere read of freed memory spoils nothing, so only its own call can fail of it."""
    is_in_that_call = bool(symptom_of(use).marks & marks)
    return use.rule == USE_AFTER_FREE.id or (use.rule == STALE_READ.id and is_in_that_call)


def _has(run: Run, finding: ReportedFinding) -> bool:
    marks = symptom_of(finding).marks
    return any(
        each.locations[:1] == finding.locations[:1] and symptom_of(each).marks == marks
        for each in run.errors
    )


def _ends_sooner(run: Run, before: Run) -> bool:
    """A hang or a crash that comes first would hide the finding."""
    is_whole = Check.LEAKS in run.coverage.checks
    return not is_whole and sum(run.ur_calls.values()) < sum(before.ur_calls.values())
