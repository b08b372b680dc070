"""How often a preset does what Intel's binary does, on generated programs.

Run `python benchmarks/agreement.py`. It needs Linux on x86-64, and installs the release.

The programs have no threads. The calls agree if `l0sim diff` finds no difference, teardown
included, and the rules if both sides draw errors of the same ones, less the heap checker's. A
program that a hang, a crash or a failed call ends is compared up to there.

The binary also differs from itself: after a use of freed memory, and where it goes by addresses.
v1 does so in cleaning up a queue with over 13 lists or a wait on over three queues, and in 2025.2
in choosing the pool that it sweeps.
"""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

import click
from attrs import evolve

from l0lab import Setup
from l0lab.compare.agreement import (
    comparable_features,
    comparable_rules,
    compare_on,
    parts_in_freed_memory,
)
from l0lab.compare.text import render_comparison
from l0lab.executors import open_executor
from l0lab.programs.features import FEATURES
from l0lab.programs.generator import generate
from l0lab.running.adapter_names import releases_with

FEATURE = click.Choice(sorted(FEATURES))
FREED = "only after a use of freed memory, where the binary differs from run to run"


class Verdict(NamedTuple):
    calls: int
    has_error: bool
    reached_its_end: bool
    in_calls: str | None
    """How the two sides' calls first differ, if they do."""
    in_rules: str | None
    is_undefined: bool


def first_difference(comparison):
    firsts = [comparison.after(side, 0) for side in comparison.sides]
    ours, theirs = (calls[0].text.partition("(")[0] if calls else "nothing" for calls in firsts)
    under = (firsts[0] or firsts[1])[0].under.partition("(")[0]
    return f"under {under}: {ours} where the binary has {theirs}"


def program_of(features, device, seed):
    program = generate(seed, features)
    if device:
        program = evolve(program, setup=program.setup | Setup(device=device))
    return program


def judge(make_program, compare, seed):
    comparison = compare(make_program(seed))
    binary = comparison.sides[1]
    ours, theirs = (comparable_rules(side.run) for side in comparison.sides)
    rules = f"preset {sorted(ours - theirs)}, binary {sorted(theirs - ours)}"
    return Verdict(
        len(binary.calls),
        bool(binary.run.errors),
        "urContextRelease" in binary.run.ur_calls,
        None if comparison.same else first_difference(comparison),
        None if ours == theirs else rules,
        parts_in_freed_memory(comparison),
    )


def print_kinds(seeds, kinds):
    by_kind = defaultdict(list)
    for seed, kind in zip(seeds, kinds, strict=True):
        if kind:
            by_kind[kind].append(seed)
    for kind, found in sorted(by_kind.items(), key=lambda item: -len(item[1])):
        print(f"{len(found):5}  {kind} (seeds {', '.join(map(str, found[:6]))})")


@click.command(help=__doc__)
@click.option("--adapter", "adapters", type=click.Choice(["v1", "v2"]), multiple=True)
@click.option("--release", default="2026.2.1")
@click.option("--schedule", default="eager")
@click.option("--first", default=0, help="The first seed.")
@click.option("--programs", default=500)
@click.option("--jobs", default=1)
@click.option("--only", type=FEATURE, multiple=True, help="Use the core and these features.")
@click.option("--without", type=FEATURE, multiple=True, help="Leave this feature out.")
@click.option("--device", help="Run on this machine. With one device, leave out `devices`.")
@click.option("--rules", is_flag=True, help="List the differences in rules, not in calls.")
@click.option("--show", type=int, multiple=True, help="Print where this seed's calls part.")
@click.option("--source", type=int, help="Print this seed's program.")
def main(adapters, release, schedule, first, programs, jobs, only, without, device, **output):
    for adapter in adapters or ["v1", *["v2"] * (release in releases_with("v2"))]:
        features = frozenset({"core", *only}) if only else comparable_features(adapter, release)
        make_program = partial(program_of, features.difference(without), device)
        compare = partial(compare_on, adapter=adapter, release=release, schedule=schedule)
        if output["source"] is not None:
            print(make_program(output["source"]).text())
        for seed in output["show"]:
            print(render_comparison(compare(make_program(seed)), 8))
        if output["show"] or output["source"] is not None:
            continue
        seeds = range(first, first + programs)
        with open_executor(jobs) as executor:
            results = list(executor.map(partial(judge, make_program, compare), seeds))
        calls, errors, ends, in_calls, in_rules, undefined = zip(*results, strict=True)
        print(
            f"{adapter}@{release}, {schedule}: of {programs} programs, {in_calls.count(None)} make "
            f"the same calls and {in_rules.count(None)} break the same rules. On the binary they "
            f"make {sum(calls):,} calls, {sum(errors)} draw an error "
            f"and {sum(ends)} reach their end."
        )
        kinds = zip(in_rules if output["rules"] else in_calls, undefined, strict=True)
        print_kinds(seeds, [kind and (FREED if freed else kind) for kind, freed in kinds])


if __name__ == "__main__":
    main()
