"""How well `l0sim explore` finds bugs. The figures in docs/figures.md come from here.

python benchmarks/search.py schedules   # schedules needed for each timing-dependent entry
python benchmarks/search.py programs    # generated programs needed for each defect
python benchmarks/search.py clean       # errors that generated programs draw on v1 and v2

A number after that word is how many processes to use. A cell of `schedules` has the median over 25
seeds, and then the most, out of 1,000 schedules. `exhaustive` has no seed, and its default bound.
"""

import statistics
import sys

from l0lab import Setup
from l0lab.catalogue import entries
from l0lab.executors import open_executor
from l0lab.search.exploration import Plan, explore
from l0lab.search.strategies import STRATEGIES
from l0lab.search.targets import EntryTarget

SEEDS = 25


def needed(target, setup, executor, **plan):
    """Return how many runs it took to fail, or None, and the rule that was broken."""
    found = explore(target, setup, Plan(shrink=False, **plan), executor)
    return (found.tried, found.failure.run.errors[0].rule) if found.failure else (None, "")


def schedules(executor):
    print("| Entry |", " | ".join(f"`{strategy}`" for strategy in STRATEGIES), "|")
    for entry in entries().values():
        if entry.timing_dependent:
            target, setup, cells = EntryTarget(entry.name), Setup(defects=entry.name), []
            for strategy in STRATEGIES:
                seeds = range(1 if strategy == "exhaustive" else SEEDS)
                runs = [
                    needed(target, setup, executor, strategy=strategy, seed=s)[0] for s in seeds
                ]
                missed = runs.count(None)
                cells.append(
                    f"{missed} missed" if missed else f"{statistics.median(runs):g} ({max(runs)})"
                )
            print(f"| `{entry.name}` |", " | ".join(cells), "|", flush=True)


def programs(executor):
    for entry in entries().values():
        setup = Setup(adapter=entry.adapter, defects=entry.name)
        runs, rule = needed(entry.adapter, setup, executor)
        print(f"| `{entry.name}` | {runs or 'missed'} | {rule} |", flush=True)


def clean(executor):
    kinds = 0
    for adapter in ("v1", "v2"):
        found = explore(
            adapter,
            Setup(adapter=adapter),
            Plan(schedules=10_000, shrink=False, keep_going=True),
            executor,
        )
        print(f"{adapter}: {found.tried:,} programs, {len(found.sightings)} kinds of error")
        for sighting in found.sightings.values():
            attempt, finding = sighting.attempt, sighting.finding
            print(f"  seed {attempt.target.seed}, {attempt.schedule}: {finding.message}")
        kinds += len(found.sightings)
    sys.exit(bool(kinds))


if __name__ == "__main__":
    with open_executor(jobs=int(sys.argv[2]) if sys.argv[2:] else 1) as workers:
        {"schedules": schedules, "programs": programs, "clean": clean}[sys.argv[1]](workers)
