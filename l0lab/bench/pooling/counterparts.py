"""Finds what an earlier report's names stand for in this run, however they were spelt."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cache, partial
from typing import Any

from adapter.pooling.arguments import Arguments, split_arguments
from l0lab.bench.pooling.cases import BUILT_IN
from l0lab.bench.pooling.plan import Entrant, Plan
from l0lab.running.adapter_names import path_of_build
from l0sim import InputError


class Counterparts:
    def __init__(self, plan: Plan, rows: Iterable[Mapping[str, Any]]) -> None:
        rows = list(rows)
        old = {kind: {row[kind] for row in rows} for kind in ("adapter", "workload", "strategy")}
        adapters = {name: Entrant(name, {}, {}) for name in plan.workloads_on}
        strategies = {**plan.strategies, BUILT_IN: Entrant(BUILT_IN, {}, {})}
        self._finders = {
            "adapter": _finder(adapters, old["adapter"], _build_path, _kind_of_build),
            "workload": _finder(plan.workloads, old["workload"], _real_path, os.path.basename),
            "strategy": _finder(strategies, old["strategy"], _module_and_class),
        }

    def of(self, *names: str) -> tuple[str, str, str] | str:
        """Return this run's adapter, workload and strategy, or else the first that it lacks."""
        found = []
        for (kind, find), name in zip(self._finders.items(), names, strict=True):
            if (counterpart := find(name)) is None:
                return f"the {kind} {name}"
            found.append(counterpart)
        return found[0], found[1], found[2]


def _finder(
    entrants: Mapping[str, Entrant], old_names: set[str], *keys: Callable[[str], Hashable]
) -> Callable[[str], str | None]:
    # One that has its very name in the baseline is nobody else's counterpart.
    free = {name: each for name, each in entrants.items() if name not in old_names}
    loosely = partial(_loosely, free, keys)
    return cache(lambda name: name if name in entrants else loosely(name))


def _loosely(
    entrants: Mapping[str, Entrant], keys: Iterable[Callable[[str], Hashable]], name: str
) -> str | None:
    """Return the only entrant with the same arguments and the same key, trying each in turn."""
    base, arguments = _split(name)
    for key in keys:
        alike = [
            other
            for other, each in entrants.items()
            if key(each.base) == key(base)
            and {**each.parameters, **each.arguments} == {**each.parameters, **arguments}
        ]
        if len(alike) == 1:
            return alike[0]
    return None


def _split(name: str) -> tuple[str, Arguments]:
    try:
        return split_arguments(name)
    except InputError:
        return name, {}


def _build_path(adapter: str) -> Hashable:
    path = path_of_build(adapter)
    return (_real_path(path), adapter[len(path) :]) if path else adapter


def _kind_of_build(adapter: str) -> Hashable:
    """A patch is judged by a build that may lie elsewhere than the one before it."""
    path = path_of_build(adapter)
    return ("/", adapter[len(path) :]) if path else adapter


def _real_path(path: str) -> str:
    return path if "\0" in path else os.path.realpath(path)


def _module_and_class(strategy: str) -> Hashable:
    module, _, name = strategy.rpartition(":")
    return module.removesuffix(".py").rpartition(".")[2], name
