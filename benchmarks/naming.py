"""Runs generated programs on Intel's binary: how many fail, and how well their errors are named.

    python benchmarks/naming.py [--programs 300] [--ordinary]

An ordinary program has one default card, and no variable, injected fault, native handle, buffer,
free under a command or odd fill. Its queues are in-order or not, and may have profiling. The guess
at a program's first error is judged by the name that the model confirms.
"""

import argparse
import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from functools import partial

from attrs import evolve

from adapter.defects.defect import LATEST
from l0lab import Setup, run_scenario
from l0lab.naming.sources import name_known_bugs
from l0lab.programs.features import features_in
from l0lab.programs.generator import generate
from l0lab.programs.interpreter import with_checked_reads

UNUSUAL = {"cards", "devices", "variables", "faults", "device-loss", "frees", "odd-fills"}
UNUSUAL |= {"native-events", "native-queues", "low-power", "buffers"}
UNUSUAL_FLAGS = re.compile(r"QueueFlag\.(?!OUT_OF_ORDER|PROFILING)\w+")


def judge(adapter, is_ordinary, seed):
    program = generate(seed, features_in(LATEST, adapter) - (UNUSUAL if is_ordinary else set()))
    if is_ordinary:
        program = evolve(
            program, statements=[UNUSUAL_FLAGS.sub("0", s) for s in program.statements]
        )
    repeat = partial(run_scenario, with_checked_reads(program.scenario()))
    run = repeat(setup := program.setup | Setup(adapter=f"intel:{LATEST}:{adapter}"))
    guessed = name_known_bugs(deepcopy(run), setup, None).errors
    counts = Counter(programs=1, failing=bool(run.errors))
    errors = name_known_bugs(run, setup, repeat).errors
    confirmed = [each for each in errors if each.known and each.known.confirmed]
    counts.update(errors=len(errors), confirmed=len(confirmed))
    if confirmed and confirmed[0] is errors[0]:
        guess, truth = guessed[0].entry, errors[0].entry
        outcome = "right" if guess == truth else "wrong" if guess else "none"
        counts.update([f"guess: {outcome}", f"first: {truth}"])
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--programs", type=int, default=300)
    parser.add_argument("--ordinary", action="store_true")
    options = parser.parse_args()
    for name in "v1", "v2":
        with ProcessPoolExecutor() as pool:
            each = pool.map(partial(judge, name, options.ordinary), range(options.programs))
            total = sum(each, Counter())
        print(name, *(f"{what} {count:,}" for what, count in total.most_common(16)), sep="\n  ")
