"""Runs generated programs on Intel's binary, and traces each error to a defect of the catalogue.

Run `python benchmarks/findings.py`. It needs Linux on x86-64, and installs the release.

The programs and schedules are those of `l0sim explore --generate`. An error is explained if the
Python adapter breaks the same rule on the same program with some of the release's defects, and
does not without them. What is left is a new bug or a false alarm, and makes the exit status 1.
"""

import itertools
import json
import sys
import time
from collections import Counter, defaultdict
from functools import lru_cache
from pathlib import Path

import click

from adapter.presets import Preset
from l0lab import Setup
from l0lab.reports.progress import Progress
from l0lab.search.strategies import NAMED, for_program
from l0lab.search.targets import GeneratedTarget

# The two adapters make different choices from one seed, so a race may need another schedule.
OTHER_SCHEDULES = (*NAMED, *(s for n in range(60) for s in (f"random:{n}", f"pct:{n}:400")))
# The binary has no heap checker. There a use of freed memory shows only if it ends the run.
IN_THE_MODEL = {"UR-CRASH": "UR-HEAP-USE-AFTER-FREE"}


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
    def __init__(self, preset, binary):
        self.preset, self.binary = preset, binary
        self.blamed = defaultdict(Counter)
        """For each rule, how often each defect has explained it. The likeliest is tried first."""
        self.modelled = lru_cache(maxsize=4096)(self._modelled)

    def _modelled(self, seed, defects, schedule):
        setup = Setup(adapter=self.preset.adapter, defects=sorted(defects), schedule=schedule)
        return rules_broken(seed, self.binary, setup)

    def causes(self, seed, rule):
        """Return defects that together break `rule`, none of which can be spared, or None."""
        suspects = sorted(self.preset.defects, key=lambda name: -self.blamed[rule][name])
        schedules = list(dict.fromkeys((for_program("mixed", seed), *OTHER_SCHEDULES)))
        signs = {rule, IN_THE_MODEL.get(rule)}

        def breaks(defects, schedule):
            return bool(signs.intersection(self.modelled(seed, frozenset(defects), schedule)))

        tries = itertools.product(schedules, (suspects[:1], suspects, suspects[1:2]))
        schedule, needed = next((t for t in tries if breaks(t[1], t[0])), (None, None))
        if needed is None:
            return None
        needed = next(([name] for name in needed if breaks([name], schedule)), needed)
        for name in reversed(needed):
            rest = [other for other in needed if other != name]
            needed = rest if breaks(rest, schedule) else needed
        # One defect may only shift the timing, so that another shows under this schedule.
        alone = ([name] for other in schedules for name in needed if breaks([name], other))
        needed = next(alone, needed) if len(needed) > 1 else needed
        self.blamed[rule].update(needed)
        return needed or None


def report(binary, results, tracer):
    """Print each cause with its number of programs. Return whether all errors have one."""
    seeds, rules, unexplained = defaultdict(set), defaultdict(set), defaultdict(list)
    with Progress("programs traced", len(results)) as progress:
        for seed, broken in enumerate(results):
            for rule in broken:
                causes = tracer.causes(seed, rule)
                if causes is None:
                    unexplained[rule].append(seed)
                for name in causes or ():
                    seeds[name].add(seed)
                    rules[name].add(rule)
            progress.advance()
    left = set(itertools.chain(*unexplained.values()))
    print(
        f"{binary}: {len(results):,} programs, {sum(map(bool, results)):,} with an error, "
        f"{len(left):,} with one that is unexplained"
    )
    for name in sorted(seeds, key=lambda name: -len(seeds[name])):
        broken = ", ".join(sorted(rules[name]))
        print(f"{len(seeds[name]):6,}  {name} (first seed {min(seeds[name])}): {broken}")
    for rule, found in unexplained.items():
        print(f"{len(found):6,}  unexplained {rule}: seeds {', '.join(map(str, found[:20]))}")
    return not left


@click.command(help=__doc__)
@click.option("--adapter", "adapters", type=click.Choice(["v1", "v2"]), multiple=True)
@click.option("--release", default="2026.2.1")
@click.option("--seconds", default=600, help="How long to search on each adapter.")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for the search's results. Those that it has are traced without a new search.",
)
def main(adapters, release, seconds, keep):
    explained = True
    for adapter in adapters or ("v1", "v2"):
        binary = f"intel:{release}:{adapter}"
        kept = keep and keep / f"{release}-{adapter}.json"
        if kept and kept.exists():
            results = json.loads(kept.read_text("utf-8"))
        else:
            results = search(binary, seconds)
            if kept:
                keep.mkdir(parents=True, exist_ok=True)
                kept.write_text(json.dumps(results), "utf-8")
        explained &= report(binary, results, Tracer(Preset(adapter, release), binary))
    sys.exit(not explained)


if __name__ == "__main__":
    main()
