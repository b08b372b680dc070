"""Replays a part on the presets of every release that can have written it."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from attrs import evolve

from adapter.assembly import default_adapter, selected_adapter
from adapter.common.settings import read_settings
from adapter.presets import Preset, spans_of
from l0lab.replay.parts import Replayed, replay_part
from l0lab.replay.processes import Part
from l0lab.results.coverage import Omission
from l0lab.results.finding import ReportedFinding
from l0lab.results.run import Run
from l0lab.running import rules
from l0lab.running.setup import Setup


class _Tried(NamedTuple):
    adapter: str
    presets: list[str]
    """Those that are the same model, oldest first."""
    replayed: Replayed


def likely_adapters(part: Part, setup: Setup) -> list[str]:
    """Return the plain adapters that the log and the variables allow, the likeliest first."""
    settings = read_settings(setup.env)
    signs = part.process.signs
    if known := signs.proven_adapter or selected_adapter(settings) or signs.adapter:
        return [known]
    return list(dict.fromkeys([default_adapter(setup.load_profile(), settings), "v1", "v2"]))


def replay_on_releases(part: Part, setup: Setup) -> Run:
    """Return the run of the newest release with an error of its own, or else the plain one's.

    It also has the errors of the others, and names the presets that draw each.
    """
    signs = part.process.signs
    adapters = likely_adapters(part, setup)
    tried = _best_fitting(
        [
            _Tried(adapter, presets, replay_part(part, evolve(setup, adapter=presets[-1])))
            for adapter in adapters
            for presets in reversed(_distinct_models(adapter, signs.releases(adapter)))
        ]
    )
    plain_name = tried[0].adapter if tried else adapters[0]
    plain = replay_part(part, evolve(setup, adapter=plain_name))
    theirs = _errors_of_releases(tried, plain.run)
    faulty = [each for each in tried if any(_key(e) in theirs for e in each.replayed.run.errors)]

    if plain.lacks_state or signs.lost_its_release:
        run = plain.run
        why = "This is a warning, as the part of the log that is missing may rule it out."
        if theirs and not plain.lacks_state:
            run.could_not_judge(
                "The log lacks the program's start, which tells its release. Name that with "
                "--adapter, or give the whole log."
            )
        run.findings += (
            evolve(error, severity="warning", details=[*error.details, why])
            for error in theirs.values()
        )
    else:
        run = faulty[0].replayed.run if faulty else plain.run
        shown = {_key(finding) for finding in run.findings}
        others = [
            error for error in (*plain.run.errors, *theirs.values()) if _key(error) not in shown
        ]
        run.findings = [
            evolve(found, releases=theirs[_key(found)].releases) if _key(found) in theirs else found
            for found in run.findings
        ] + others
    run.releases = sorted(preset for each in tried for preset in each.presets)
    run.coverage.withdraw(Omission.BUGS_OF_RELEASES)
    if not (tried and signs.fits_a_release):
        run.coverage.omit(Omission.THE_LOGS_RELEASE)
    if tried:
        run.notes.append(_summary(run.releases, faulty, plain_name, bool(plain.run.errors)))
    run.absorb_suppressions(each.run for each in (plain, *(each.replayed for each in tried)))
    return run


def _distinct_models(adapter: str, releases: Sequence[str]) -> list[list[str]]:
    def model(release: str) -> object:
        preset = Preset(adapter, release)
        return preset.defects, preset.defaults

    groups = itertools.groupby(releases, model)
    return [[f"{adapter}@{release}" for release in group] for _, group in groups]


def _best_fitting(tried: list[_Tried]) -> list[_Tried]:
    """Leave out a release that answers the calls otherwise than the log, if another does not."""

    def differences(each: _Tried) -> int:
        findings = each.replayed.run.findings + each.replayed.run.suppressed
        return sum(found.count for found in findings if found.rule == rules.RESULT_DIFFERS.id)

    whole = [differences(each) for each in tried if each.replayed.reached_the_end]
    return [each for each in tried if not whole or differences(each) <= min(whole)]


def _key(finding: ReportedFinding) -> tuple[str, ...]:
    """Objects have other numbers on another adapter, so a finding is known by its place."""
    return finding.rule, finding.severity, *finding.locations[:1]


def _errors_of_releases(
    tried: Iterable[_Tried], plain: Run
) -> dict[tuple[str, ...], ReportedFinding]:
    """Return the errors that the plain adapter does not draw, each with its presets."""
    the_programs = {_key(error) for error in plain.errors}
    errors: dict[tuple[str, ...], ReportedFinding] = {}
    for _, presets, replayed in tried:
        for error in replayed.run.errors:
            if (key := _key(error)) not in the_programs:
                known = errors.setdefault(key, evolve(error, releases=[])).releases
                known[:] = sorted({*known, *presets})
    return errors


def _summary(releases: list[str], faulty: list[_Tried], plain: str, plain_fails: bool) -> str:
    text = f"The log can come from {spans_of(releases)}, and was replayed on the model of each."
    if not faulty:
        return f"{text} None shows an error{f' that plain {plain} lacks' * plain_fails}."
    failing = [preset for each in faulty for preset in each.presets]
    return (
        f"{text} Errors that plain {plain} lacks come on {spans_of(failing)}. Choose your release "
        f"as in --adapter {faulty[0].presets[-1]}; `pip show intel-cmplr-lib-ur` or "
        f"`icpx --version` names it. --adapter {plain} has none of the known bugs."
    )
