"""How often a preset makes the same driver calls as Intel's binary, on generated programs.

Run `python benchmarks/agreement.py`. It needs Linux on x86-64, and installs the release.
"""

from collections import defaultdict
from functools import partial

import click

from l0lab.compare.agreement import compare_on_program
from l0lab.compare.text import render_comparison
from l0lab.executors import open_executor


def judge(adapter, release, schedule, seed):
    """Return the binary's calls, if it drew an error and reached the end, and the difference."""
    comparison = compare_on_program(seed, adapter, release, schedule)
    binary = comparison.sides[1]
    kind = None
    if not comparison.same:
        firsts = [comparison.after(side, 0) for side in comparison.sides]
        ours, theirs = (calls[0].text.partition("(")[0] if calls else "nothing" for calls in firsts)
        under = (firsts[0] or firsts[1])[0].under.partition("(")[0]
        kind = f"under {under}: {ours} where the binary has {theirs}"
    return (
        len(binary.calls),
        bool(binary.run.errors),
        "urContextRelease" in binary.run.ur_calls,
        kind,
    )


@click.command(help=__doc__)
@click.option("--adapter", "adapters", type=click.Choice(["v1", "v2"]), multiple=True)
@click.option("--release", default="2026.2.1")
@click.option("--schedule", default="eager")
@click.option("--first", default=0, help="The first seed.")
@click.option("--programs", default=500)
@click.option("--jobs", default=1)
@click.option("--show", type=int, multiple=True, help="Print where this seed's calls part.")
def main(adapters, release, schedule, first, programs, jobs, show):
    for adapter in adapters or ("v1", "v2"):
        for seed in show:
            print(render_comparison(compare_on_program(seed, adapter, release, schedule), 8))
        if show:
            continue
        seeds = range(first, first + programs)
        with open_executor(jobs) as executor:
            results = list(executor.map(partial(judge, adapter, release, schedule), seeds))
        calls, errors, ends, kinds = zip(*results, strict=True)
        same = kinds.count(None)
        print(
            f"{adapter}@{release}, {schedule}: {same} of {programs} programs agree "
            f"({same / programs:.1%}). On the binary they make {sum(calls):,} calls, "
            f"{sum(errors)} draw an error and {sum(ends)} reach their end."
        )
        by_kind = defaultdict(list)
        for seed, kind in zip(seeds, kinds, strict=True):
            if kind:
                by_kind[kind].append(seed)
        for kind, found in sorted(by_kind.items(), key=lambda item: -len(item[1])):
            print(f"{len(found):5}  {kind} (seeds {', '.join(map(str, found[:4]))})")


if __name__ == "__main__":
    main()
