"""Runs a target under many schedules, or many generated programs, until one fails."""

import io
import itertools
import re
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, redirect_stdout
from functools import partial

from attrs import define, evolve, field, frozen

from l0lab.errors import InternalError
from l0lab.executors import Executor
from l0lab.replay.logs import likeliest_culprit
from l0lab.reports.progress import Progress
from l0lab.results.coverage import Coverage, Omission
from l0lab.results.finding import ReportedFinding
from l0lab.results.run import Run
from l0lab.running.runner import users_code
from l0lab.running.setup import Setup
from l0lab.search.reduction import Reduction
from l0lab.search.strategies import NAMED, Attempt, exhaustive, for_program, sampled
from l0lab.search.targets import CommandTarget, GeneratedTarget, LogTarget, Target
from l0sim import InputError, choices

_BATCH = 8
_TRIES_BEFORE = 3
"""A use of freed memory, or a race of a binary's threads, does not fail every time."""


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
    before: str | None = None
    """An adapter whose own errors do not count."""


@define
class Sighting:
    """The first failure of one kind, and how many runs had it."""

    attempt: Attempt
    finding: ReportedFinding
    runs: int = 0


@define
class Exploration:
    setup: Setup
    tried: int = 0
    excused: int = 0
    """How many of those had an error that was set aside."""
    failure: Reduction | None = None
    sightings: dict[tuple[str, str], Sighting] = field(factory=dict)
    remarks: dict[str, None] = field(factory=dict)
    """The rules of the warnings seen, and anything else that a result would hide."""
    coverage: Coverage = field(factory=Coverage)
    inconclusive: dict[str, None] = field(factory=dict)
    exhausted: bool = False
    """Whether every schedule within the bound was tried."""
    interrupt: KeyboardInterrupt | None = None
    problem: InputError | InternalError | None = None
    """What ended the search or the shrinking early, once there was a failure to report."""

    def note(self, run: Run) -> None:
        self.tried += 1
        warned = (f.rule for f in run.findings if f.severity == "warning")
        self.remarks |= dict.fromkeys(f"Some runs drew the warning {rule}." for rule in warned)
        self.excused += any(each.severity == "error" for each in run.suppressed)
        self.coverage.checks |= run.coverage.checks
        self.coverage.omit_as(run.coverage)
        self.coverage.withdraw(Omission.OTHER_SCHEDULES, Omission.OTHER_INTERLEAVINGS)
        self.inconclusive |= dict.fromkeys(run.inconclusive)


def explore(target: Target | str, setup: Setup, plan: Plan, executor: Executor) -> Exploration:
    """Search `target`, or programs generated for the adapter of that name, until Ctrl-C."""
    found = Exploration(setup)
    try:
        if isinstance(target, LogTarget) and setup.adapter is None and not setup.defects:
            _choose_a_release(found, target)
        _search(found, target, plan, executor)
        if plan.before is not None:
            # Any further run would have the old errors too, and might settle on one of those.
            return found
        if found.failure and found.failure.is_left_to_chance and found.setup.schedule is None:
            with Progress("runs to fix the order of threads") as progress, _quietly():
                found.failure.on_run = progress.advance
                found.failure.pin_threads()
        if found.failure is not None and plan.shrink:
            with Progress("runs to shrink the failure") as progress, _quietly():
                found.failure.on_run = progress.advance
                found.failure.reduce()
    except KeyboardInterrupt as interrupt:
        found.interrupt = interrupt
    except Exception as error:
        if found.failure is None:
            raise
        found.problem = error if isinstance(error, InputError) else InternalError.of(error)
    return found


def _choose_a_release(found: Exploration, target: LogTarget) -> None:
    schedules = [found.setup.schedule] if found.setup.schedule else NAMED
    adapter = likeliest_culprit(target.log, found.setup, schedules)
    found.setup |= Setup(adapter=adapter)
    remark = (
        f"The search ran on {adapter}. The other releases that can have written the log ran only "
        f"under {', '.join(schedules)}; --adapter chooses one."
    )
    found.remarks[remark] = None


def _search(found: Exploration, target: Target | str, plan: Plan, executor: Executor) -> None:
    deadline = None if plan.seconds is None else time.monotonic() + plan.seconds
    results = _results(found, target, plan, executor)
    noun = "programs" if isinstance(target, str) else "schedules"
    with closing(results), Progress(noun, None if deadline else plan.schedules) as progress:
        for attempt, run in results:
            found.note(run)
            progress.advance()
            for error in run.errors[:1]:
                found.failure = found.failure or Reduction(
                    attempt.target, found.setup, attempt.schedule, run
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
    found.exhausted = plan.strategy == "exhaustive" and found.setup.schedule is None


def _results(
    found: Exploration, target: Target | str, plan: Plan, executor: Executor
) -> Generator[tuple[Attempt, Run], None, None]:
    setup = found.setup
    if not isinstance(target, str) or setup.device:
        # A worker elsewhere may have other files of these names.
        whole = setup if isinstance(target, str) else target.setup | setup
        setup |= Setup(
            profile=whole.load_profile(), suppress=whole.suppress, baseline=whole.baseline
        )

    def size_of(turn: int) -> int:
        """One at a time at first, as most failures come early; then batches, to spare workers."""
        # A worker that is killed would take the first failure with it.
        is_exposed = plan.keep_going and found.failure is None
        return 1 if isinstance(target, CommandTarget) or turn < 2 * _BATCH or is_exposed else _BATCH

    def run_all(attempts: Iterable[Attempt]) -> Generator[tuple[Attempt, Run], None, None]:
        source = itertools.islice(attempts, plan.schedules)
        sizes = map(size_of, itertools.count())
        batches = itertools.takewhile(bool, (list(itertools.islice(source, n)) for n in sizes))
        with closing(executor.map(partial(_run_batch, setup, plan), batches)) as results:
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
        if plan.strategy == "mixed":
            yield from run_all(Attempt(target, name) for name in NAMED)
        steps = 0
        if plan.strategy != "random":
            ((_, ordinary),) = run_all([Attempt(target, choices.format_token([]))])
            steps = len(ordinary.choices)
        schedules = sampled(plan.strategy, plan.seed, steps)
        yield from run_all(Attempt(target, schedule) for schedule in schedules)


def _run_batch(setup: Setup, plan: Plan, attempts: list[Attempt]) -> list[tuple[Attempt, Run]]:
    results = []
    with _quietly():
        for attempt in attempts:
            own = setup | Setup(schedule=attempt.schedule)
            run = attempt.target.run(own)
            if plan.before is not None:
                run = _less_old_errors(
                    run, attempt.target, evolve(own, adapter=plan.before, defects=())
                )
            results.append((attempt, run))
            if run.errors and not plan.keep_going:
                break
    return results


def _less_old_errors(run: Run, target: Target, before: Setup) -> Run:
    """Set aside the errors of each rule that the same attempt also breaks on that adapter."""
    reason = f"It breaks that rule on {before.adapter} too."
    for _ in range(_TRIES_BEFORE):
        if run.errors:
            rules = {error.rule for error in target.run(before).errors}
            old = [evolve(each, reason=reason) for each in run.errors if each.rule in rules]
            new = [f for f in run.findings if f.severity != "error" or f.rule not in rules]
            run = evolve(run, findings=new, suppressed=run.suppressed + old)
    return run


@contextmanager
def _quietly() -> Iterator[None]:
    with users_code(), redirect_stdout(io.StringIO()):
        yield
