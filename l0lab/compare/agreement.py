"""A preset against the release that it stands for, on a generated program."""

from functools import partial

from l0lab.compare.difference import Comparison, compare
from l0lab.programs.generator import BASIC, generate
from l0lab.running.runner import run_scenario
from l0lab.running.setup import Setup

FEATURES = BASIC | {"batched-barriers"}


def compare_on_program(
    seed: int, adapter: str, release: str, schedule: str = "eager"
) -> Comparison:
    """The preset is the first side, and Intel's binary the second."""
    program = generate(seed, FEATURES)
    names = f"{adapter}@{release}", f"intel:{release}:{adapter}"
    setups = (program.setup | Setup(adapter=name, schedule=schedule) for name in names)
    return compare(partial(run_scenario, program.scenario()), *setups)
