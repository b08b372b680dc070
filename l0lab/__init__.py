"""What people do with the machine and the adapters. Start from `run_scenario`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from l0lab.catalogue.entry import Case, Entry
    from l0lab.errors import InternalError
    from l0lab.replay.logs import replay_log
    from l0lab.results.run import Run
    from l0lab.running.runner import run_scenario
    from l0lab.running.setup import Setup
    from l0lab.running.sim import Sim

__all__ = ["Case", "Entry", "InternalError", "Run", "Setup", "Sim", "replay_log", "run_scenario"]

# Imported on use, so that `l0sim --help` does not wait for numpy.
_HOMES = {
    "Case": "catalogue.entry",
    "Entry": "catalogue.entry",
    "InternalError": "errors",
    "Run": "results.run",
    "Setup": "running.setup",
    "Sim": "running.sim",
    "replay_log": "replay.logs",
    "run_scenario": "running.runner",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'l0lab' has no attribute {name!r}")
    return getattr(import_module(f"l0lab.{_HOMES[name]}"), name)
