"""Runs a target under many schedules, or many generated programs, until one fails."""

import io
import itertools
import re
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, redirect_stdout
from functools import partial

from attrs import define, field, frozen

from l0lab.executors import Executor
from l0lab.reports.progress import Progress
from l0lab.running.result import ReportedFinding, Run
from l0lab.running.runner import users_code
from l0lab.running.setup import Setup
from l0lab.search.reduction import Reduction
from l0lab.search.strategies import Attempt, exhaustive, for_program, sampled
from l0lab.search.targets import CommandTarget, GeneratedTarget, Target
from l0sim import choices

_BATCH = 8


@frozen(kw_only=True)
class Plan:
    strategy: str = "mixed"
    schedules: int = 1000
    seed: int = 0
    bound: int = 2
    """The most unusual choices in one schedule of an exhaustive search."""
    seconds: float | None = None
    keep_going: bool = False
    shrink: bool = True


@define
class Sighting:
    """The first failure of one kind, and how many runs had it."""

    attempt: Attempt
    finding: ReportedFinding
    runs: int = 0


@define
class Exploration:
    tried: int = 0
    failure: Reduction | None = None
    sightings: dict[tuple[str, str], Sighting] = field(factory=dict)
    remarks: dict[str, None] = field(factory=dict)
    """The rules of the warnings seen, and anything else that a clean result would hide."""
    exhausted: bool = False
    """Whether every schedule within the bound was tried."""
    interrupted: bool = False


def explore(target: Target | str, setup: Setup, plan: Plan, executor: Executor) -> Exploration:
    """Search `target`, or programs generated for the adapter of that name, until Ctrl-C."""
    found = Exploration()
    try:
        _search(found, target, setup, plan, executor)
        if found.failure is not None and plan.shrink:
            with Progress("runs to shrink the failure") as progress:
                found.failure.on_run = progress.advance
                found.failure.reduce()
    except KeyboardInterrupt:
        found.interrupted = True
    return found


def _search(
    found: Exploration, target: Target | str, setup: Setup, plan: Plan, executor: Executor
) -> None:
    deadline = None if plan.seconds is None else time.monotonic() + plan.seconds
    results = _results(target, setup, plan, executor)
    noun = "programs" if isinstance(target, str) else "schedules"
    with closing(results), Progress(noun, None if deadline else plan.schedules) as progress:
        for attempt, run in results:
            found.tried += 1
            progress.advance()
            warned = (f.rule for f in run.findings if f.severity == "warning")
            found.remarks |= dict.fromkeys(f"Some runs drew the warning {rule}." for rule in warned)
            if found.tried == 1 and not run.ze_calls:
                found.remarks["The program made no Level Zero call."] = None
            for error in run.errors[:1]:
                found.failure = found.failure or Reduction(
                    attempt.target, setup, attempt.schedule, run
                )
                kind = error.rule, re.sub(r"\d+|\(.*?\)", "", error.message)
                found.sightings.setdefault(kind, Sighting(attempt, error)).runs += 1
            out_of_time = deadline is not None and time.monotonic() > deadline
            if (
                (found.failure and not plan.keep_going)
                or found.tried >= plan.schedules
                or out_of_time
            ):
                return
    found.exhausted = plan.strategy == "exhaustive" and setup.schedule is None


def _results(
    target: Target | str, setup: Setup, plan: Plan, executor: Executor
) -> Generator[tuple[Attempt, Run], None, None]:
    def run_all(attempts: Iterable[Attempt]) -> Generator[tuple[Attempt, Run], None, None]:
        # One at a time at first, as most failures come early; then batches, to spare the workers.
        source = itertools.islice(attempts, plan.schedules)
        slow = isinstance(target, CommandTarget)
        sizes = (1 if slow or turn < 2 * _BATCH else _BATCH for turn in itertools.count())
        batches = itertools.takewhile(bool, (list(itertools.islice(source, n)) for n in sizes))
        with closing(executor.map(partial(_run_batch, setup), batches)) as results:
            yield from itertools.chain.from_iterable(results)

    if isinstance(target, str):
        yield from run_all(
            Attempt(
                GeneratedTarget(seed, target), setup.schedule or for_program(plan.strategy, seed)
            )
            for seed in itertools.count(plan.seed)
        )
    elif setup.schedule is not None:
        yield from run_all([Attempt(target, setup.schedule)])
    elif plan.strategy == "exhaustive":
        yield from exhaustive(target, plan.bound, run_all)
    else:
        yield from run_all(_sampled_attempts(target, setup, plan))


def _sampled_attempts(target: Target, setup: Setup, plan: Plan) -> Iterator[Attempt]:
    def steps() -> int:
        return len(_run_batch(setup, [Attempt(target, choices.format_token([]))])[0][1].choices)

    return (Attempt(target, schedule) for schedule in sampled(plan.strategy, plan.seed, steps))


def _run_batch(setup: Setup, attempts: list[Attempt]) -> list[tuple[Attempt, Run]]:
    with users_code(), redirect_stdout(io.StringIO()):
        return [(each, each.target.run(setup | Setup(schedule=each.schedule))) for each in attempts]
