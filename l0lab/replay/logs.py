"""Replays a log from its first line to its last."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence

from attrs import evolve

from adapter.defects import find_defect
from l0lab.replay.parts import replay_part
from l0lab.replay.processes import Part
from l0lab.replay.reading import Log, read_log
from l0lab.replay.releases import likely_adapters, replay_on_releases
from l0lab.results.coverage import Coverage, Omission
from l0lab.results.live import highest_of
from l0lab.results.run import Run
from l0lab.running.adapter_names import plain_adapter
from l0lab.running.rig import keep_with, require_outputs
from l0lab.running.setup import Setup
from l0sim import InputError


def replay_log(
    path: str | os.PathLike[str], setup: Setup | None = None, *, rank: int | None = None
) -> Run:
    """Make the calls in a log of UR's tracing layer, and return what the checks found.

    With no adapter or defect in `setup`, it also tries each release that can have written the log.
    `path` may be gzipped, or be `-`. A log that cannot be used raises `InputError`.
    """
    return replay(read_log(path, rank), setup or Setup())


def replay(log: Log, setup: Setup) -> Run:
    """Each process, and each stretch between two gaps, gets a machine of its own."""
    setup = Setup(env=log.env) | setup
    if len(log.parts) == 1 and setup.adapter is not None:
        return require_outputs(replay_part(log.parts[0], setup).run)
    runs: list[Run] = []
    try:
        for part in log.parts:
            runs.append(_replay_on_any(part, evolve(setup, timeline=None)))
    except InputError as error:
        keep_with(error, (finding for run in runs for finding in run.findings))
        raise
    lead = next((index for index, run in enumerate(runs) if run.errors), 0)
    whole = _combined(log, runs, runs[lead])
    if setup.timeline is not None:
        shown = replay_part(log.parts[lead], evolve(setup, adapter=runs[lead].adapter))
        whole.unwritten = shown.run.unwritten
    return require_outputs(whole)


def likeliest_culprit(log: Log, setup: Setup, schedules: Sequence[str]) -> str:
    """Return the adapter that fails under one of `schedules`, or else the log's newest release."""
    for schedule in schedules:
        if (run := replay(log, setup | Setup(schedule=schedule))).errors:
            return run.adapter
    # A release's bugs cannot be judged from assumed state.
    is_whole = all(part.process.signs.has_start and not part.follows_a_gap for part in log.parts)
    own = [preset for preset in run.releases if plain_adapter(preset) == run.adapter]
    return own[-1] if own and is_whole else run.adapter


def _replay_on_any(part: Part, setup: Setup) -> Run:
    # After a gap a release's error is only a hint, which is worth having where the log ends.
    is_between_gaps = part.follows_a_gap and part.gap is not None
    if setup.adapter is None and not (setup.defects or is_between_gaps):
        return replay_on_releases(part, setup)
    if setup.adapter is None:
        likeliest = likely_adapters(part, setup)[0]
        if all(likeliest in find_defect(name).adapters for name in setup.defects):
            setup = evolve(setup, adapter=likeliest)
    return replay_part(part, setup).run


def _combined(log: Log, runs: Sequence[Run], lead: Run) -> Run:
    if len(runs) == 1:
        return lead
    numbers = {process: number for number, process in enumerate(log.processes)}
    findings = []
    for part, run in zip(log.parts, runs, strict=True):
        whose = f"In process {numbers[part.process] + 1} of {len(numbers)}."
        details = [whose] * (len(numbers) > 1)
        findings += [evolve(each, details=[*each.details, *details]) for each in run.findings]
    peaks: Counter[str] = Counter()
    for run in runs:
        peaks |= Counter(run.peak_live)
    whole = evolve(
        lead,
        findings=findings,
        releases=sorted({preset for run in runs for preset in run.releases}),
        coverage=Coverage.of_parts([run.coverage for run in runs]),
        inconclusive=_distinct(run.inconclusive for run in runs),
        notes=_distinct(run.notes for run in runs),
        ze_calls=_summed(run.ze_calls for run in runs),
        ur_calls=_summed(run.ur_calls for run in runs),
        not_modelled=_summed(run.not_modelled for run in runs),
        peak_live=dict(sorted(peaks.items())),
        live=highest_of(run.live for run in runs),
        simulated_ns=sum(run.simulated_ns for run in runs),
    )
    whole.absorb_suppressions(runs)
    if len(numbers) > 1:
        count = "two" if len(numbers) == 2 else f"{len(numbers):,}"
        whole.notes.insert(
            0,
            f"The log was written by {count} processes. Each was replayed on a machine of its own, "
            "and the counts are their sums.",
        )
        whole.coverage.omit(Omission.SHARING_OF_PROCESSES)
    return whole


def _distinct(lists: Iterable[list[str]]) -> list[str]:
    return list(dict.fromkeys(each for one in lists for each in one))


def _summed(counts: Iterable[dict[str, int]]) -> dict[str, int]:
    total: Counter[str] = Counter()
    for each in counts:
        total.update(each)
    return dict(sorted(total.items()))
