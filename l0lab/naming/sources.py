"""Gives the errors of a scenario, a log or a program their entries."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from attrs import evolve

from adapter.assembly import default_adapter
from adapter.common.settings import understood
from adapter.defects.defect import LATEST
from adapter.intel.releases import FIRST_WITH_V2, Release, names_a_build
from adapter.intel.variables import settings_of_binary
from l0lab.catalogue import entries
from l0lab.catalogue.known import known_bug, workarounds_of
from l0lab.naming.causes import Budget, Model, Repeat
from l0lab.naming.guesses import guess, suspects
from l0lab.programs.source import Program
from l0lab.programs.transcript import transcribe
from l0lab.replay.logs import replay
from l0lab.replay.reading import Log, read_log
from l0lab.results.finding import ReportedFinding
from l0lab.results.run import Run
from l0lab.running.adapter_names import plain_adapter, release_of
from l0lab.running.runner import Scenario, run_scenario
from l0lab.running.setup import Setup
from l0sim import InputError

if TYPE_CHECKING:
    from l0lab.native.execution import Execution

_MOST_NAMED = 50
_TO_CONFIRM = (
    "An error that is not the program's may be a known bug. Run this again with --log FILE, and "
    "exec looks for that on a model of the adapter, to give its name and a workaround."
)


def run_and_name(scenario: Scenario, setup: Setup, may_repeat: bool = False) -> Run:
    """A user's scenario runs just once, as it may touch files. What is repeated is its calls.

    Those have no data, so the name of a failed expectation is a guess at best.
    """
    if may_repeat or not _can_have_bugs(setup):
        run = run_scenario(scenario, setup)
        return name_known_bugs(run, setup, partial(run_scenario, scenario) if may_repeat else None)
    run, program = transcribe(partial(run_scenario, scenario), setup, literal=True)
    return name_known_bugs(run, setup, repeat_of(program) if run.errors else None)


def repeat_of(program: Program | None) -> Repeat | None:
    if program is None:
        return None
    scenario = program.scenario("<calls>")

    def repeat(setup: Setup) -> Run:
        try:
            return run_scenario(scenario, setup | program.setup)
        except (TypeError, ValueError, LookupError, NameError) as error:
            raise InputError(f"its calls alone do not run: {error}") from error

    return repeat


def replay_and_name(log: Log, setup: Setup) -> Run:
    return name_known_bugs(replay(log, setup), Setup(env=log.env) | setup, partial(replay, log))


def name_in_execution(execution: "Execution", setup: Setup, log: str | None) -> None:
    """A log holds no access of a kernel or the host, so a race of those stays a guess."""
    run, repeat = execution.run, None
    if execution.adapter is None:
        return
    if log is not None and os.path.isfile(log):
        with suppress(InputError):
            repeat = partial(replay, read_log(log))
    preset = f"{execution.adapter}@{execution.release or LATEST}"
    own = evolve(setup, adapter=preset, env=execution.variables)
    name_known_bugs(run, own, repeat, is_of_its_release=execution.release is not None)
    if log is None and any(each.known or each.blame == "adapter" for each in run.errors):
        run.notes.append(_TO_CONFIRM)


def name_known_bugs(
    run: Run, setup: Setup, repeat: Repeat | None, is_of_its_release: bool = True
) -> Run:
    """Give each error its entry, if it has one. With no way to `repeat` it, each is a guess."""
    budget, models = Budget(run), dict[str, Model]()
    first: ReportedFinding | None = None
    theirs = [n for n, each in enumerate(run.findings) if each.severity == "error"]
    for number in [n for n in theirs if run.findings[n].blame != "program"][:_MOST_NAMED]:
        finding = run.findings[number]
        own = evolve(setup, adapter=next(reversed(finding.releases), setup.adapter or run.adapter))
        if not _can_have_bugs(own):
            continue
        modelled = _modelled(own)
        release = release_of(own.adapter) if is_of_its_release else None
        name = modelled.adapter or ""
        if repeat and name not in models:
            models[name] = Model(repeat, modelled, budget)
        named = _named(finding, run, modelled, release, models.get(name))
        # A later error often follows from the first, and then looks like another bug's.
        first = first or named
        if not named.known or named.known.confirmed or named.entry == first.entry:
            run.findings[number] = named
    return run


def _named(
    finding: ReportedFinding, run: Run, setup: Setup, release: str | None, model: Model | None
) -> ReportedFinding:
    fits = suspects(finding, run, plain_adapter(setup.adapter), release, setup.env)
    if model and (own := model.counterpart(finding)):
        if (cause := model.cause_of(own, [fit.entry.name for fit in fits])) in entries():
            entry = entries()[cause or ""]
            ways = [w for w in workarounds_of(entry, release) if _changes(w, setup.env)]
            known = known_bug(entry, [w for w in ways if model.is_cleared_by(own, w)], True)
            return evolve(finding, entry=entry.name, known=known, blame="adapter")
        if cause is not None or model.is_no_defects(own):
            return finding
    if "@" not in (setup.adapter or ""):
        fits = [fit for fit in fits if fit.entry.name in setup.defect_names]
    elif release is None:
        # A build's new bug often looks like an old one, and must not pass for that.
        fits = [fit for fit in fits if fit.entry.span and fit.entry.span.covers(LATEST)]
    if guessed := guess(fits, run, setup.env):
        return evolve(finding, entry=guessed.name, known=known_bug(guessed))
    return finding


def _changes(workaround: Mapping[str, str], env: Mapping[str, str]) -> bool:
    return any(env.get(name, "") != value for name, value in workaround.items())


def _can_have_bugs(setup: Setup) -> bool:
    return bool(setup.defects) or "@" in (setup.adapter or "") or names_a_build(setup.adapter)


def _modelled(setup: Setup) -> Setup:
    """Someone's own build is compared with the latest release."""
    if not names_a_build(setup.adapter):
        return setup
    release = release_of(setup.adapter) or LATEST
    chosen = default_adapter(setup.load_profile(), settings_of_binary(setup.env, release))
    has_v2 = Release(release).is_at_least(FIRST_WITH_V2)
    adapter = plain_adapter(setup.adapter) or (chosen if has_v2 else "v1")
    return evolve(setup, adapter=f"{adapter}@{release}", env=understood(setup.env))


def adapter_behind(run: Run, setup: Setup) -> str:
    """Return `v1` or `v2`, also where a build was left to choose."""
    adapter = plain_adapter(_modelled(evolve(setup, adapter=run.adapter)).adapter)
    if adapter not in ("v1", "v2"):
        raise InputError(f"{run.adapter} is no Level Zero adapter")
    return adapter
