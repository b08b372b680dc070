"""Runs generated programs on Intel's binary, and traces its errors to entries of the catalogue.

Run `python benchmarks/findings.py`. It needs Linux on x86-64, and installs the release.

The programs and schedules are those of `l0sim explore --generate`. An error is explained if the
release's preset breaks the same rule on the same program, and does not without its defects. What
is left is a new bug or a false alarm, and makes the exit status 1.

A match of rules is evidence and not proof: in a race of threads, a defect that only shifts the
timing can be named too. A hang or a crash hides any later fault of its program, and one with
threads may not fail every time, as the binary's contend for real locks.
"""

import itertools
import json
import sys
import time
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path
from unittest import mock

import click

from adapter.common.rules import STALE_READ, USE_AFTER_FREE
from adapter.presets import Preset
from l0lab import Setup
from l0lab.catalogue.entry import SYMPTOMS_OF_FREED_MEMORY
from l0lab.reports.progress import Progress
from l0lab.search.strategies import NAMED, for_program
from l0lab.search.targets import GeneratedTarget

# The two adapters make different choices from one seed, so a race may need another schedule.
OTHER_SCHEDULES = (*NAMED, *(s for n in range(1000) for s in (f"random:{n}", f"pct:{n}:400")))


def rules_broken(seed, binary, setup):
    return list(dict.fromkeys(e.rule for e in GeneratedTarget(seed, binary).run(setup).errors))


def search(binary, seconds):
    """Return the rules that each program breaks, in the order of the seeds."""
    deadline, results = time.monotonic() + seconds, []
    with Progress("programs") as progress:
        for seed in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.count()):
            setup = Setup(adapter=binary, schedule=for_program("mixed", seed))
            results.append(rules_broken(seed, binary, setup))
            progress.advance()
    return results


class Tracer:
    def __init__(self, adapter, release):
        self.preset, self.binary = f"{adapter}@{release}", f"intel:{release}:{adapter}"
        self.defects = tuple(Preset(adapter, release).defects)
        self.modelled = lru_cache(maxsize=1024)(self._modelled)

    def _modelled(self, seed, defects, schedule):
        with mock.patch.object(Preset, "defects", defects):
            return rules_broken(seed, self.binary, Setup(adapter=self.preset, schedule=schedule))

    def witness(self, seed, rule):
        """Return the rule and the schedule with which the preset shows that error, or None."""
        schedules = dict.fromkeys((for_program("mixed", seed), *OTHER_SCHEDULES))
        # The binary has no heap checker, and may do anything once it has used freed memory. A mere
        # read of it explains only a crash or the like.
        signs = rule, USE_AFTER_FREE.id, *[STALE_READ.id] * (rule in SYMPTOMS_OF_FREED_MEMORY)
        for schedule in schedules:
            for sign in signs:
                is_drawn = sign in self.modelled(seed, self.defects, schedule)
                if is_drawn and sign not in self.modelled(seed, (), schedule):
                    return sign, schedule
        return None

    def causes(self, seed, rule, schedule):
        """Return defects that together break `rule`, none of which can be spared."""

        def needed(kept, suspects):
            if len(suspects) == 1:
                return suspects
            halves = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
            for half in halves:
                if rule in self.modelled(seed, kept + half, schedule):
                    return needed(kept, half)
            first = needed(kept + halves[1], halves[0])
            return first + needed(kept + first, halves[1])

        return needed((), self.defects)


def kind_of_machine(seed, binary):
    cards = set(GeneratedTarget(seed, binary).setup.device.partition(":")[0].split(","))
    return "mixed" if len(cards) > 1 else "integrated" if cards == {"lnl"} else "discrete"


def report(results, tracer, sample):
    """Print the errors and their causes. Return whether all errors have one."""
    broken, unexplained, in_freed_memory = Counter(), defaultdict(list), set()
    first_seeds, rules = {}, defaultdict(set)
    with Progress("programs traced", len(results)) as progress:
        for seed, each in enumerate(results):
            for rule in each:
                broken[rule] += 1
                witness = tracer.witness(seed, rule)
                if witness is None:
                    unexplained[rule].append(seed)
                    continue
                if witness[0] != rule:
                    in_freed_memory.add(seed)
                for name in tracer.causes(seed, *witness) if broken[rule] <= sample else ():
                    first_seeds.setdefault(name, seed)
                    rules[name].add(rule)
            progress.advance()
    machines = Counter(kind_of_machine(seed, tracer.binary) for seed in range(len(results)))
    print(
        f"{tracer.binary}: {len(results):,} programs "
        f"({', '.join(f'{count:,} {kind}' for kind, count in sorted(machines.items()))}), "
        f"{sum(map(bool, results)):,} with an error, {len(in_freed_memory):,} with one that only a "
        f"use of freed memory explains, {len(set().union(*unexplained.values())):,} unexplained"
    )
    print(", ".join(f"{rule} {count:,}" for rule, count in broken.most_common()))
    for name, seed in sorted(first_seeds.items()):
        print(f"  {name} (first seed {seed}): {', '.join(sorted(rules[name]))}")
    for rule, found in unexplained.items():
        print(f"{len(found):6,}  unexplained {rule}: seeds {', '.join(map(str, found[:20]))}")
    return not unexplained


@click.command(help=__doc__)
@click.option("--adapter", "adapters", type=click.Choice(["v1", "v2"]), multiple=True)
@click.option("--release", default="2026.2.1")
@click.option("--seconds", default=1200, help="How long to search on each adapter.")
@click.option("--sample", default=20, help="For how many programs of each rule to name the entry.")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the search's results. Those that it has are traced without a new search.",
)
def main(adapters, release, seconds, sample, keep):
    explained = True
    for adapter in adapters or ("v1", "v2"):
        tracer = Tracer(adapter, release)
        kept = keep and keep / f"{release}-{adapter}.json"
        if kept and kept.exists():
            results = json.loads(kept.read_text("utf-8"))
        else:
            results = search(tracer.binary, seconds)
            if kept:
                keep.mkdir(parents=True, exist_ok=True)
                kept.write_text(json.dumps(results), "utf-8")
        explained &= report(results, tracer, sample)
    sys.exit(not explained)


if __name__ == "__main__":
    main()
