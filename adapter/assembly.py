"""Puts an adapter together from a user's choices."""

from collections.abc import Iterable, Mapping
from typing import Any

from adapter.api.ur import Ur
from adapter.common.settings import read_settings
from adapter.defects import DEFECTS
from adapter.pooling.registry import load_strategy
from adapter.pooling.strategy import PoolStrategy
from adapter.pooling.upstream import NoCache
from adapter.v1.backend import Backend
from adapter.v1.steps import Steps
from l0sim import InputError, Machine

ADAPTERS = ("v1",)


def open_adapter(
    machine: Machine,
    adapter: str | None = None,
    *,
    env: Mapping[str, str] | None = None,
    defects: Iterable[str] = (),
    pool: str | type[PoolStrategy] | None = None,
) -> Ur:
    """Return the UR API of `adapter` on `machine`. Call its `finish` when the program ends.

    `env` holds the adapter's real variables; the shell's are never read. A choice that is unknown,
    or clashes with another, raises `InputError`.
    """
    settings = read_settings(env or {})
    adapter = "v1" if adapter is None else adapter
    if adapter not in ADAPTERS:
        raise InputError.unknown("adapter", adapter, ADAPTERS)
    changes = {f"the defect {name}": _steps_of(name, adapter) for name in defects}
    if pool is not None:
        strategy = load_strategy(pool) if isinstance(pool, str) else pool
        changes["the choice of pool"] = {"event_cache": strategy}
    steps = _combine(changes)
    if settings.no_event_cache and pool is None:
        steps["event_cache"] = NoCache
    return Ur(machine, Backend(machine, settings, Steps(**steps)))


def _steps_of(defect: str, adapter: str) -> Mapping[str, object]:
    if defect not in DEFECTS:
        raise InputError.unknown("defect", defect, DEFECTS)
    steps = DEFECTS[defect].steps
    if adapter not in steps:
        raise InputError(f"the defect {defect} is one of {' and '.join(steps)}, not of {adapter}")
    return steps[adapter]


def _combine(changes: Mapping[str, Mapping[str, object]]) -> dict[str, Any]:
    owners: dict[str, str] = {}
    for owner, steps in changes.items():
        for step in steps:
            if owners.setdefault(step, owner) != owner:
                raise InputError(f"{owners[step]} and {owner} both replace the step {step}")
    return {step: changes[owner][step] for step, owner in owners.items()}
