"""A preset against the release that it stands for, on a generated program."""

from functools import partial

from adapter.common.rules import USE_AFTER_FREE
from l0lab.compare.difference import Comparison, compare
from l0lab.programs.features import features_in
from l0lab.programs.generator import generate
from l0lab.programs.interpreter import with_checked_reads
from l0lab.programs.source import Program
from l0lab.results.run import Run
from l0lab.running.runner import run_scenario
from l0lab.running.setup import Setup


def comparable_features(adapter: str, release: str) -> frozenset[str]:
    """The binary's threads contend for real locks, so their calls have no one order."""
    return features_in(release, adapter) - {"threads"}


def compare_on(program: Program, adapter: str, release: str, schedule: str = "eager") -> Comparison:
    """The preset is the first side, and Intel's binary the second."""
    names = f"{adapter}@{release}", f"intel:{release}:{adapter}"
    setups = (program.setup | Setup(adapter=name, schedule=schedule) for name in names)
    return compare(partial(run_scenario, with_checked_reads(program.scenario())), *setups)


def compare_on_program(seed: int, adapter: str, release: str) -> Comparison:
    program = generate(seed, comparable_features(adapter, release))
    return compare_on(program, adapter, release)


def comparable_rules(run: Run) -> set[str]:
    """Return the rules of its errors, less the heap checker's, which no binary can draw."""
    return {error.rule for error in run.errors if not error.rule.startswith("UR-HEAP-")}


def parts_in_freed_memory(comparison: Comparison) -> bool:
    """Whether the calls part only once the preset has used a freed object.

    What the binary does from there on goes by what its heap holds, and differs from run to run.
    """
    preset = comparison.sides[0]
    uses = [error.at_ns for error in preset.run.errors if error.rule == USE_AFTER_FREE.id]
    # A process that glibc aborts for a corrupt heap takes its calls with it.
    parting = comparison.sides[1].calls and comparison.after(preset, 0)
    return bool(uses) and (not parting or min(uses) <= parting[0].at_ns)
