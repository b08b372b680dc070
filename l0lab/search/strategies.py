"""Which schedules a search tries, and in which order."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from l0lab.results.run import Run
from l0lab.search.targets import Target
from l0sim import choices

STRATEGIES = ("mixed", "random", "pct", "exhaustive")
NAMED = ("timed", "lazy", "eager")
_SEEDS_APART = 10**6
# The other values lie between these and the ordinary choice. No order of threads lies between two.
_EXTREMES = {
    choices.Freedom.RUN: (choices.DEFER, 1),
    choices.Freedom.DELAY: (choices.LONGEST,),
    choices.Freedom.STALL: (choices.LONGEST,),
}


class Attempt(NamedTuple):
    target: Target
    schedule: str


RunAll = Callable[[Iterable[Attempt]], Generator[tuple[Attempt, Run], None, None]]


def sampled(strategy: str, seed: int, steps: int) -> Iterator[str]:
    """Yield schedules without end. `steps` tells about how many choices a run makes."""
    for number in itertools.count(seed * _SEEDS_APART):
        by_priority = strategy == "pct" or (strategy == "mixed" and number % 2)
        yield f"pct:{number}:{max(1, steps)}" if by_priority else f"random:{number}"


def for_program(strategy: str, seed: int) -> str:
    """Return the one schedule of a generated program. It depends on nothing but that seed."""
    turn = seed % 8
    if strategy == "mixed" and turn < len(NAMED):
        return NAMED[turn]
    return (
        f"pct:{seed}:400"
        if strategy == "pct" or (strategy == "mixed" and turn > 5)
        else f"random:{seed}"
    )


def exhaustive(target: Target, bound: int, run_all: RunAll) -> Iterator[tuple[Attempt, Run]]:
    """Run every schedule with at most `bound` extreme choices, those with the fewest first."""
    level: Iterable[str] = [choices.format_token([])]
    for depth in range(bound + 1):
        recorded = []
        with closing(run_all(Attempt(target, token) for token in level)) as results:
            for attempt, run in results:
                yield attempt, run
                recorded += [run.choices] * (depth < bound)
        level = (token for parent in recorded for token in _one_more(parent))


def _one_more(recorded: bytes) -> Iterator[str]:
    """Yield each schedule that agrees with a run up to its last unusual choice, and adds one."""
    made = choices.unpack_choices(recorded)
    unusual = [choice for choice in made if choice.value]
    threads = choices.threads_to_choose_from(recorded)
    for choice in made[made.index(unusual[-1]) + 1 :] if unusual else made:
        for value in _EXTREMES.get(choice.freedom) or range(1, threads[choice.turn]):
            yield choices.format_token([*unusual, choice._replace(value=value)])
