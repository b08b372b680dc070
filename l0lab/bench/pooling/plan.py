"""From a benchmark's options to what it runs: which strategies, on which workloads and adapters."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import chdir, redirect_stdout
from itertools import product
from math import prod

from attrs import evolve, field, frozen

from adapter.assembly import OTHER_FORMS
from adapter.intel.builds import find_build
from adapter.intel.releases import names_a_build
from adapter.pooling.arguments import (
    Arguments,
    Value,
    check_arguments,
    count,
    parameters_of,
    parse_value,
    spelt,
    split_arguments,
)
from adapter.pooling.registry import STRATEGIES, is_built_in, strategy_parameters
from l0lab.bench.pooling.cases import BUILT_IN
from l0lab.bench.pooling.sweep import PROFILE, SWEEP, Point
from l0lab.bench.pooling.workloads import HALVES, SUMMARIES, WORKLOADS
from l0lab.replay.reading import Log, read_log
from l0lab.running.adapter_names import python_adapter
from l0lab.running.runner import users_code
from l0lab.running.scripts import ScriptFile
from l0sim import DEFAULT_DEVICE, InputError

UPSTREAM = {"v1": "keyed-fifo", "v2": "queue-pools"}
"""Each adapter's own strategy."""
_MAX_COMBINATIONS = 64
_MAX_THREADS = 256

Files = Mapping[str, ScriptFile | Log]


def own_strategy(adapter: str) -> str:
    """Return the strategy that the others are measured against, on a preset as on its adapter."""
    if names_a_build(adapter):
        return BUILT_IN
    return UPSTREAM[python_adapter(adapter) or adapter]


@frozen(kw_only=True)
class Choices:
    """What the options of the same names hold. An empty choice means all that are built in."""

    adapters: Sequence[str] = ()
    workloads: Sequence[str] = ()
    recorded: str | None = None
    """The one among them that was recorded from a command."""
    pools: Sequence[str] = ()
    vary: Sequence[str] = ()
    device: str | None = None
    env: Mapping[str, str] = field(factory=dict)
    scale: int = 1
    sweep: bool = True

    @property
    def device_name(self) -> str:
        return self.device or DEFAULT_DEVICE

    @property
    def points(self) -> tuple[Point, ...]:
        return (PROFILE, *SWEEP) if self.sweep else (PROFILE,)


@frozen
class Entrant:
    """A strategy or a workload, with its arguments."""

    base: str
    arguments: Arguments
    parameters: Mapping[str, object]
    """All that it takes, with their defaults."""
    is_named: bool = False
    """Whether an option names it."""
    contents: ScriptFile | Log | None = None
    only_on: str | None = None
    """The adapter that a script asks for."""

    @property
    def name(self) -> str:
        return spelt(self.base, self.arguments)


@frozen(kw_only=True)
class Plan:
    choices: Choices
    strategies: dict[str, Entrant]
    workloads: dict[str, Entrant]
    workloads_on: dict[str, list[str]]
    """By adapter."""
    varied: dict[str, list[Value]]
    unscaled: list[str]
    """The workloads that `--scale` cannot make longer."""

    @property
    def ranked(self) -> list[str]:
        """The adapters on which strategies are compared."""
        return [adapter for adapter in self.workloads_on if not names_a_build(adapter)]

    @property
    def builds(self) -> list[str]:
        return list(filter(names_a_build, self.workloads_on))

    def strategies_on(self, adapter: str) -> list[str]:
        return [BUILT_IN] if names_a_build(adapter) else list(self.strategies)


def read_workloads(names: Sequence[str]) -> dict[str, ScriptFile | Log]:
    """Return the contents of those workloads that are files, by their paths."""
    files: dict[str, ScriptFile | Log] = {}
    for path, _ in map(_split_workload, names):
        if path not in SUMMARIES and path not in HALVES and path not in files:
            if os.path.isdir(path) or not os.path.exists(path):
                valid = [*SUMMARIES, *HALVES, "a script or log file"]
                raise InputError.unknown("workload", path, valid)
            files[path] = ScriptFile.read(path) if path.lower().endswith(".py") else read_log(path)
    return files


def make_plan(choices: Choices, files: Files | None = None) -> Plan:
    """It runs the top level of the user's scripts and modules."""
    files = read_workloads(choices.workloads) if files is None else files
    varied = _read_vary(choices.vary)
    with redirect_stdout(sys.stderr), users_code(), chdir(os.curdir):
        strategies = _strategies(choices.pools, varied)
        workloads = _workloads(choices.workloads, files, varied)
    for name in varied:
        if not any(name in each.parameters for each in (*strategies, *workloads) if each.is_named):
            raise InputError(f"no strategy or workload that was chosen has a parameter {name}")
    workloads, unscaled = _scaled(workloads, choices.scale)
    by_name = _variants(workloads, varied)
    for each in by_name.values():
        for name, value in each.arguments.items() if each.contents is None else ():
            assert isinstance(value, int)
            count(name, value, *[_MAX_THREADS] * (name == "threads"))
    return Plan(
        choices=choices,
        strategies=_variants(strategies, varied),
        workloads=by_name,
        workloads_on=_workloads_by_adapter(choices, by_name),
        varied=varied,
        unscaled=unscaled,
    )


def _read_vary(options: Sequence[str]) -> dict[str, list[Value]]:
    varied = {}
    for option in options:
        name, _, listed = (part.strip() for part in option.partition("="))
        words = listed.split(",")
        if not name.isidentifier() or not all(map(str.strip, words)) or name in varied:
            raise InputError(f"--vary takes NAME=A,B,... once for each name, not {option[:80]!r}")
        varied[name] = list(dict.fromkeys(map(parse_value, words)))
    if prod(map(len, varied.values())) > _MAX_COMBINATIONS:
        raise InputError(f"--vary may give up to {_MAX_COMBINATIONS} combinations of values")
    return varied


def _strategy(text: str, is_named: bool) -> Entrant:
    name, arguments = split_arguments(text)
    return Entrant(name, arguments, strategy_parameters(name), is_named)


def _strategies(pools: Sequence[str], varied: Mapping[str, object]) -> list[Entrant]:
    """Upstream's two always run, as the others are measured against them."""
    named = [_strategy(text, True) for text in pools]
    built_in = [_strategy(name, False) for name in STRATEGIES]
    named = named or _with_any_of(varied, built_in)
    if any(is_built_in(each.base) or varied.keys() & each.parameters for each in named):
        built_in = [each for each in built_in if each.base in UPSTREAM.values()]
    places = {name: place for place, name in enumerate(STRATEGIES)}
    return sorted([*built_in, *named], key=lambda each: places.get(each.base, len(places)))


def _workloads(names: Sequence[str], files: Files, varied: Mapping[str, object]) -> list[Entrant]:
    if not names:
        every = [evolve(each, is_named=False) for each in _workloads(list(HALVES), {}, {})]
        return _with_any_of(varied, every) or every
    chosen = []
    for text in (name for given in names for name in HALVES.get(given, [given])):
        base, arguments = (text, {}) if text in files else _split_workload(text)
        parameters = WORKLOADS[base].parameters if base in WORKLOADS else {}
        only_on = None
        if isinstance(contents := files.get(base), ScriptFile):
            scenario, setup = contents.load()
            parameters, only_on = parameters_of(scenario, skipped=1), setup.adapter
        chosen.append(Entrant(base, arguments, parameters, True, contents, only_on))
    return chosen


def _with_any_of(varied: Mapping[str, object], entrants: Sequence[Entrant]) -> list[Entrant]:
    return [evolve(each, is_named=True) for each in entrants if varied.keys() & each.parameters]


def _split_workload(text: str) -> tuple[str, Arguments]:
    """A file may have brackets in its name."""
    return (text, {}) if os.path.exists(text) or "=" not in text else split_arguments(text)


def _scaled(workloads: Sequence[Entrant], scale: int) -> tuple[list[Entrant], list[str]]:
    """Give `scale` to the scripts that take it, and return the names of all that cannot grow."""
    if scale == 1:
        return list(workloads), []
    fixed = [w.name for w in workloads if w.base not in WORKLOADS and "scale" not in w.parameters]
    if len(fixed) == len(workloads):
        raise InputError(
            f"--scale cannot make {fixed[0]} longer. A log is as long as it was recorded, and a "
            "script must be a `scenario(sim, scale=1)`"
        )
    return [
        evolve(each, arguments={"scale": scale, **each.arguments})
        if "scale" in each.parameters
        else each
        for each in workloads
    ], fixed


def _variants(entrants: Sequence[Entrant], varied: Mapping[str, list[Value]]) -> dict[str, Entrant]:
    variants = {}
    for entrant in entrants:
        names = [name for name in varied if entrant.is_named and name in entrant.parameters]
        for values in product(*(varied[name] for name in names)):
            arguments = {**entrant.arguments, **dict(zip(names, values, strict=True))}
            check_arguments(entrant.base, entrant.parameters, arguments)
            variant = evolve(entrant, arguments=arguments)
            variants[variant.name] = variant
    return variants


def _workloads_by_adapter(
    choices: Choices, workloads: Mapping[str, Entrant]
) -> dict[str, list[str]]:
    for adapter in choices.adapters:
        if names_a_build(adapter):
            find_build(adapter)
        elif python_adapter(adapter) not in UPSTREAM:
            raise InputError.unknown("adapter", adapter, [*UPSTREAM, *OTHER_FORMS])
    if choices.pools and choices.adapters and all(map(names_a_build, choices.adapters)):
        raise InputError("--pool changes a Python adapter, and a build has its own cache")
    adapters = list(dict.fromkeys(choices.adapters or UPSTREAM))
    chosen: dict[str, list[str]] = {adapter: [] for adapter in adapters}
    for name, workload in workloads.items():
        only = "" if choices.adapters else workload.only_on or ""
        for adapter in [only] if python_adapter(only) in UPSTREAM else adapters:
            chosen.setdefault(adapter, []).append(name)
    return {adapter: names for adapter, names in chosen.items() if names}
