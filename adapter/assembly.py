"""Puts an adapter together from a user's choices."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial

from adapter import offload
from adapter.api.handles import Backend
from adapter.common.settings import Settings, read_settings
from adapter.defects import find_defect
from adapter.defects.defect import Defect
from adapter.intel.releases import names_a_build
from adapter.intel.variables import settings_of_preset
from adapter.pooling.custody import CheckedStrategy
from adapter.pooling.registry import Strategy, load_strategy
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy
from adapter.pooling.thread_order import ThreadOrder
from adapter.presets import Preset
from adapter.steps import Replacement, Steps, combine
from adapter.ur.facade import Ur
from adapter.v1 import context as v1_context
from adapter.v1.backend import Backend as V1Backend
from adapter.v1.supply import release_recycled
from adapter.v2 import context as v2_context
from adapter.v2.backend import Backend as V2Backend
from l0sim import InputError, Machine, Profile

ADAPTERS: Mapping[str, Callable[[Machine, Settings, Steps], Backend]] = {
    "v1": V1Backend,
    "v2": V2Backend,
    "offload": offload.Backend,
}
OTHER_FORMS = "v1@RELEASE", "v2@RELEASE", "intel:RELEASE[:v1|:v2]", "./BUILD[:v1|:v2]"
_CACHES = v1_context.event_cache, v2_context.event_cache
_FIRST_V2_IP_VERSION = 0x05004000
"""BMG's. Intel's loader takes v2 if any card is that new."""


def open_adapter(
    machine: Machine,
    adapter: str | None = None,
    *,
    env: Mapping[str, str] | None = None,
    defects: Iterable[str | Defect] = (),
    pool: str | type[PoolStrategy] | None = None,
    without: Collection[str] = (),
) -> Ur:
    """Return the UR API of `adapter` on `machine`. Call its `finish` when the program ends.

    `env` holds the adapter's real variables; the shell's are never read. A preset leaves out
    its defects in `without`. A choice that is unknown, or that clashes, raises `InputError`.
    """
    if adapter and names_a_build(adapter):
        if list(defects) or pool:
            raise InputError(f"--defect and --pool change the Python adapter, not {adapter}")
        return _open_build(machine, adapter, env or {})
    preset = Preset.parse(adapter) if adapter and adapter.startswith(("v1@", "v2@")) else None
    if preset:
        settings = settings_of_preset(env or {}, preset.version, preset.adapter)
    else:
        settings = read_settings(env or {})
    chosen = [find_defect(name) for name in defects]
    if adapter is None:
        adapter = default_adapter(machine.profile, settings, chosen)
    name, defaults = adapter, list(offload.DEFAULTS if adapter == "offload" else ())
    if preset:
        adapter, defaults = preset.adapter, preset.defaults
        shipped = [find_defect(defect) for defect in preset.defects if defect not in without]
        # A pool of the user's choice replaces the release's cache, and so the defects of that.
        chosen += [defect for defect in shipped if pool is None or not _replaces_cache(defect)]
        # The release files such an event under another key, which a strategy could not expect.
        defaults = [each for each in defaults if pool is None or each.step is not release_recycled]
    if adapter not in ADAPTERS:
        raise InputError.unknown("adapter", adapter, [*ADAPTERS, *OTHER_FORMS])
    steps = _choose_steps(
        adapter, defaults, chosen, None if pool is None else _checked(machine, pool)
    )
    ur = Ur(machine, ADAPTERS[adapter](machine, settings, steps))
    ur.adapter = name
    ur.layer_steps = steps
    return ur


def _choose_steps(
    adapter: str,
    defaults: Iterable[Replacement],
    defects: Iterable[Defect],
    strategy: Callable[[EventSource], PoolStrategy] | None,
) -> Steps:
    changes = {f"the defect {defect.name}": defect.replacements_in(adapter) for defect in defects}
    if strategy is None:
        return Steps([*defaults, *combine(changes)])
    changes["the choice of pool"] = [cache.replaced_by(strategy) for cache in _CACHES]
    # The user's pool also outranks the variable that turns caching off.
    return Steps([*defaults, *combine(changes), v1_context.no_cache.replaced_by(strategy)])


def _checked(
    machine: Machine, pool: str | type[PoolStrategy]
) -> Callable[[EventSource], PoolStrategy]:
    strategy = load_strategy(pool) if isinstance(pool, str) else Strategy(pool, {})
    order = ThreadOrder(machine) if machine.checks else None
    return partial(CheckedStrategy, strategy, machine, order)


def _replaces_cache(defect: Defect) -> bool:
    return any(step in _CACHES for step, _ in defect.replacements)


def _open_build(machine: Machine, name: str, env: Mapping[str, str]) -> Ur:
    from adapter.intel.backend import Backend as IntelBackend

    ur = Ur(machine, IntelBackend(machine, name, env, partial(default_adapter, machine.profile)))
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
        if len(defect.adapters) == 1:
            return defect.adapters[0]
    newest = max(card.ip_version for card in profile.each_card)
    return "v2" if newest >= _FIRST_V2_IP_VERSION else "v1"
