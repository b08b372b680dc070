"""Puts an adapter together from a user's choices."""

import inspect
from collections.abc import Iterable, Mapping
from functools import cache, partial
from types import FunctionType
from typing import Any

from attrs import fields_dict

from adapter import offload
from adapter.api.ur import Ur
from adapter.common.settings import Settings, read_settings
from adapter.defects import find_defect
from adapter.defects.defect import Defect
from adapter.intel.releases import names_a_build
from adapter.pooling.registry import load_strategy
from adapter.pooling.strategy import PoolStrategy
from adapter.pooling.upstream import NoCache
from adapter.presets import Preset
from adapter.v1.backend import Backend as V1Backend
from adapter.v1.steps import Steps as V1Steps
from adapter.v2.backend import Backend as V2Backend
from adapter.v2.steps import Steps as V2Steps
from l0sim import InputError, Machine, Profile

ADAPTERS = ("v1", "v2", "offload")
_FIRST_V2_IP_VERSION = 0x05004000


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
    if adapter and names_a_build(adapter):
        if list(defects) or pool:
            raise InputError(f"--defect and --pool change the Python adapter, not {adapter}")
        return _open_build(machine, adapter, env or {})
    settings = read_settings(env or {})
    chosen = [find_defect(name) for name in defects]
    if adapter is None:
        adapter = default_adapter(machine.profile, settings, chosen)
    name, defaults = adapter, {}
    if name.startswith(("v1@", "v2@")):
        preset = Preset.parse(name)
        adapter, defaults = preset.adapter, dict(preset.defaults)
        shipped = [find_defect(defect) for defect in preset.defects]
        # A pool of the user's choice replaces the release's cache, and so the defects of that.
        chosen += [d for d in shipped if pool is None or "event_cache" not in d.steps[adapter]]
    if adapter not in ADAPTERS:
        forms = "v1@RELEASE", "v2@RELEASE", "intel:RELEASE[:v1|:v2]", "./BUILD[:v1|:v2]"
        raise InputError.unknown("adapter", adapter, [*ADAPTERS, *forms])
    changes = {f"the defect {defect.name}": defect.steps_in(adapter) for defect in chosen}
    if pool is not None:
        strategy = load_strategy(pool) if isinstance(pool, str) else pool
        changes["the choice of pool"] = {"event_cache": strategy}
    steps: dict[str, Any] = {**defaults, **_combine(changes)}
    known = fields_dict(V1Steps if adapter == "v1" else V2Steps)
    for step in steps.keys() - known.keys():
        raise InputError.unknown(f"step of {adapter}:", step, known)
    for owner, replacements in changes.items():
        for step, replacement in replacements.items():
            correct = known[step].default
            if inspect.isfunction(replacement) and inspect.isfunction(correct):
                _require_same_arguments(f"{owner} replaces {step}", replacement, correct)
    if adapter == "v1":
        if settings.no_event_cache and pool is None:
            steps["event_cache"] = steps.get("no_cache", NoCache)
        ur = Ur(machine, V1Backend(machine, settings, V1Steps(**steps)))
    elif adapter == "v2":
        ur = Ur(machine, V2Backend(machine, settings, V2Steps(**steps)))
    else:
        steps = {"event_cache": NoCache} | steps
        ur = Ur(machine, offload.Backend(machine, settings, V2Steps(**steps)))
    ur.adapter = name
    ur.layer_steps = _combine({f"the defect {defect.name}": defect.above for defect in chosen})
    return ur


def _open_build(machine: Machine, name: str, env: Mapping[str, str]) -> Ur:
    from adapter.intel.backend import Backend

    ur = Ur(machine, Backend(machine, name, env, partial(default_adapter, machine.profile)))
    ur.adapter = name
    return ur


def selected_adapter(settings: Settings) -> str | None:
    """Return the adapter that the variables select, if they do."""
    switches = [use for use in (settings.loader_v2, settings.sycl_v2) if use is not None]
    return ("v2" if any(switches) else "v1") if switches else None


def default_adapter(profile: Profile, settings: Settings, defects: Iterable[Defect] = ()) -> str:
    """The variables decide, then a defect that only one adapter has, then the device."""
    if selected := selected_adapter(settings):
        return selected
    for defect in defects:
        if len(defect.steps) == 1:
            return next(iter(defect.steps))
    return "v2" if profile.ip_version >= _FIRST_V2_IP_VERSION else "v1"


def _combine(changes: Mapping[str, Mapping[str, object]]) -> dict[str, Any]:
    owners: dict[str, str] = {}
    for owner, steps in changes.items():
        for step in steps:
            if owners.setdefault(step, owner) != owner:
                raise InputError(f"{owners[step]} and {owner} both replace the step {step}")
    return {step: changes[owner][step] for step, owner in owners.items()}


@cache
def _require_same_arguments(change: str, replacement: FunctionType, correct: FunctionType) -> None:
    """Otherwise the mistake would surface in the middle of a run, at the scenario's line."""
    names = list(inspect.signature(correct).parameters)
    try:
        inspect.signature(replacement).bind(*names)
    except TypeError:
        raise InputError(f"{change}, so its function must take ({', '.join(names)})") from None
