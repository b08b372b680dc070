"""A run on Intel's binaries gets a process of its own, from which only the result comes back.

The library can be loaded just once in a process, and may leave it in any state.
"""

from collections.abc import Callable
from typing import TypeVar

from adapter.intel.releases import names_a_build
from l0lab.results.run import Run
from l0lab.running.setup import Setup

T = TypeVar("T")

_is_child = False


def needs_a_child(setup: Setup) -> bool:
    return not _is_child and names_a_build(setup.adapter)


def in_child(work: Callable[[Setup], T], setup: Setup) -> T | Run:
    """Return `work(setup)`, or raise what it raises. What it prints is printed here.

    A crash inside a UR call ends only the run. If the process itself dies, the result is the run
    up to its latest checkpoint, with a finding for the death.
    """
    from l0lab.running.forking import run_forked

    def work_as_child(setup: Setup) -> T:
        global _is_child
        _is_child = True
        return work(setup)

    return run_forked(work_as_child, setup)


def in_child_if_needed(work: Callable[[Setup], T], setup: Setup) -> T | Run:
    return in_child(work, setup) if needs_a_child(setup) else work(setup)
