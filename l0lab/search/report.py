"""What a search found: as text, as a digest and as data."""

from typing import Any

from l0lab.reports.digest import Check, Digest, Shown, checks_of
from l0lab.reports.text import render_coverage, render_doubts, render_run, verdict, wrap
from l0lab.results.run import FORMAT
from l0lab.running.again import again
from l0lab.running.setup import Setup
from l0lab.search.exploration import Exploration, Plan
from l0lab.search.strategies import Attempt
from l0lab.search.targets import ScriptTarget
from l0sim import plural

_MAX_LISTED_LINES = 60


def render_exploration(found: Exploration, plan: Plan, noun: str, path: str | None) -> list[str]:
    """Return its paragraphs. `noun` is what was tried, and `path` the saved scenario's."""
    tried = plural(found.tried, noun) + " (interrupted)" * bool(found.interrupt)
    failure, setup = found.failure, found.setup
    if failure is None:
        every = f", which is all with at most {plural(plan.bound, 'unusual choice')}"
        only = ["--schedule names the one schedule to try. Leave it out to search."]
        lines = [
            render_doubts(found.inconclusive),
            f"No error in {tried}{every * found.exhausted}.",
            f"In {found.excused:,} of them an error was set aside, which may hide others."
            * bool(found.excused),
            *map(wrap, found.remarks),
            *only * (noun == "schedule" and bool(setup.schedule)),
            render_coverage(
                found.coverage.checked, [*found.coverage.not_checked, f"other {noun}s"]
            ),
        ]
        return ["\n".join(filter(None, lines))]
    blocks = [render_run(failure.run, _again(Attempt(failure.target, failure.token), setup))]
    blocks.append(f"Found in {tried}. The token for --schedule is {failure.token}")
    if failure.is_left_to_chance:
        blocks.append("That leaves the order of threads to real time, so it may not always fail.")
    if found.problem:
        blocks.append(f"It stopped there: {found.problem}")
    if failure.scenario is not None:
        lines = failure.scenario.splitlines()
        listing = "".join(f"\n    {line}".rstrip(" ") for line in lines).rstrip()
        ending = f":\n{listing}" if len(lines) <= _MAX_LISTED_LINES or path is None else "."
        blocks.append(f"Shrunk to {plural(len(lines), 'line')}{f' in {path}' * bool(path)}{ending}")
        blocks += [f"again: {again(['run', path], failure.scenario_options)}"] if path else []
    elif plan.shrink and isinstance(failure.target, ScriptTarget) and not found.problem:
        blocks.append("Only the schedule was shrunk, as the script's calls alone do not fail so.")
    for sighting in found.sightings.values() if plan.keep_going else ():
        error = sighting.finding
        blocks.append(
            f"{error.rule} in {plural(sighting.runs, 'run')}: {error.message}\n"
            f"  again: {_again(sighting.attempt, setup)}"
        )
    return blocks


def digest_of_exploration(
    found: Exploration, subject: str, blocks: list[str], failed: bool
) -> Digest:
    if (failure := found.failure) is None:
        doubts = "Interrupted." if found.interrupt else render_doubts(found.inconclusive)
        check = Check(subject, doubts * failed, doubts * (not failed), blocks[0])
        return Digest(
            "explore", subject, "inconclusive" if doubts else "no error", [check], [], blocks[0]
        )
    run, line = failure.run, _again(Attempt(failure.target, failure.token), found.setup)
    checks, remarks = checks_of(run, subject, line), "\n\n".join(blocks[1:])
    return Digest("explore", subject, verdict(run), checks, [Shown(run, again=line)], remarks)


def exploration_as_data(found: Exploration, path: str | None) -> dict[str, Any]:
    failure = found.failure and {
        **found.failure.run.as_data(),
        "token": found.failure.token,
        "scenario": found.failure.scenario,
        "scenario_file": path,
    }
    kinds = [
        {
            "rule": s.finding.rule,
            "message": s.finding.message,
            "runs": s.runs,
            "again": _again(s.attempt, found.setup),
        }
        for s in found.sightings.values()
    ]
    return {
        "format": FORMAT,
        "schedules": found.tried,
        "failure": failure,
        "kinds": kinds,
        "exhausted": found.exhausted,
        "interrupted": found.interrupt is not None,
        "problem": found.problem and str(found.problem),
        "checked": found.coverage.checked,
        "not_checked": found.coverage.not_checked,
        "inconclusive": [*found.inconclusive],
    }


def _again(attempt: Attempt, setup: Setup) -> str:
    before, after = attempt.target.command()
    return again(before, setup | Setup(schedule=attempt.schedule), after)
