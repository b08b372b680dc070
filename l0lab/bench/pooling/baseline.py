"""Compares a study with an earlier JSON report. What cannot be compared is a failure."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from attrs import asdict, frozen

from l0lab.bench.pooling.cases import BUILT_IN
from l0lab.bench.pooling.counterparts import Counterparts
from l0lab.bench.pooling.plan import Choices
from l0lab.bench.pooling.results import Result
from l0lab.bench.pooling.study import Study
from l0lab.reports.stored import read_report
from l0lab.running.setup import Setup
from l0sim import InputError, load_profile

_MAX_MIB = 256
_NAMES = "adapter", "workload", "strategy"
_FIGURES = "host_ns_per_command", "host_ns_p99", "peak_events", "peak_pools"
_SHAPE = "a report from `l0sim bench pooling --json`"

Row = dict[str, Any]


@frozen
class Baseline:
    results: list[Row]
    inherited: list[Any]


@frozen
class Comparison:
    regressions: list[str]
    compared: int
    not_run: int
    """The baseline's results that this study has no counterpart of."""
    not_compared: list[str]
    """Each is a reason to fail."""


def read_baseline(path: str, choices: Choices) -> Baseline:
    data = read_report(path, "baseline", _MAX_MIB, _SHAPE)
    if not isinstance(results := data.get("results"), list):
        raise InputError(f"the baseline {path} has no list of results. Give {_SHAPE}")
    if data.get("scale") != choices.scale:
        raise InputError(
            f"the baseline {path} has --scale {data.get('scale')}, not {choices.scale}"
        )
    for number, row in enumerate(results):
        for key in (*_NAMES, *_FIGURES, "disqualified"):
            if not (isinstance(row, dict) and _fits(key, row.get(key))):
                raise InputError(f"the baseline {path} has no valid {key} in results[{number}]")
    if not results:
        raise InputError(f"the baseline {path} shares no result with this run, as it has none")
    if difference := _other_device(data, choices.device_name) or _other_variables(data, choices):
        raise InputError(f"the baseline {path} cannot be compared: {difference}")
    inherited = data.get("inherited")
    return Baseline(results, inherited if isinstance(inherited, list) else [])


def _fits(key: str, value: object) -> bool:
    if key in _NAMES or key == "disqualified":
        return isinstance(value, str if key in _NAMES else bool)
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 2**63


def _other_device(data: Row, device: str) -> str | None:
    """A profile is known by its contents, as a file may be renamed or edited."""
    name, now = data.get("device"), load_profile(device)
    if name == device and ".toml" not in device:
        return None
    then = data.get("profile")
    if then is None:
        with suppress(InputError):
            then = json.loads(json.dumps(asdict(load_profile(str(name)))))
    if isinstance(then, dict) and _agrees(then, json.loads(json.dumps(asdict(now)))):
        return None
    if name == device:
        return f"{device} has changed since it was made"
    return f"it was made on the device {name}, and this run is on {device}"


def _agrees(then: object, now: object) -> bool:
    """A later release may have more fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        return bool(then) and all(_agrees(value, now.get(key)) for key, value in then.items())
    return then == now


def _other_variables(data: Row, choices: Choices) -> str | None:
    then, now = data.get("env"), Setup(env=choices.env).shown_env
    if not isinstance(then, dict):
        return "it does not list its variables"
    # Of a value that a report hides, only that it is set can be compared.
    then = Setup(env=then).shown_env
    for name in sorted({*then, *now}):
        if then.get(name) != now.get(name):
            return f"{name} was {then.get(name, 'not set')}, and is {now.get(name, 'not set')}"
    return None


def compare(study: Study, baseline: Baseline, tolerance_percent: float) -> Comparison:
    """A figure regresses if it rises by more than the tolerance, as does a strategy made unsafe."""
    plan = study.plan
    names = Counterparts(plan, baseline.results)
    regressions: list[str] = []
    problems, compared = [], set()
    not_run = 0
    for old in baseline.results:
        found = names.of(*(old[name] for name in _NAMES))
        if isinstance(found, str) or (new := study.get(*found)) is None:
            lacking = found if isinstance(found, str) else f"{old['workload']} on {old['adapter']}"
            problems.append(f"the baseline has {lacking}, and this run does not")
            not_run += 1
        elif problem := _other_work(old, new, plan.choices.device is None):
            problems.append(problem)
            compared.add(found)
        else:
            compared.add(found)
            regressions += _regressions(study, old, new, 1 + tolerance_percent / 100)
            regressions += _newly_broken(study, baseline, old, new)
    # What is built in may be newer than the baseline, unless the options ask for it.
    kinds = {"adapter": plan.choices.adapters, "workload": _named(plan.workloads)}
    kinds["strategy"] = _named(plan.strategies) if plan.ranked else []
    for place, (kind, named) in enumerate(kinds.items()):
        seen = {each[place] for each in compared}
        problems += [f"the baseline lacks the {kind} {name}" for name in named if name not in seen]
    unique = (list(dict.fromkeys(each)) for each in (regressions, problems))
    return Comparison(next(unique), len(baseline.results) - not_run, not_run, next(unique))


def _named(entrants: Mapping[str, Any]) -> list[str]:
    return [name for name, entrant in entrants.items() if entrant.is_named]


def _other_work(old: Row, new: Result, is_its_own: bool) -> str | None:
    commands = old.get("commands", new.commands)
    if commands != new.commands and not (old.get("errors") or new.errors):
        return f"{new.workload} had {commands} commands, and has {new.commands}"
    # With no --device, a script may choose one for itself.
    device = old.get("device", new.device)
    if is_its_own and device != new.device and _other_device({"device": device}, new.device):
        return f"{new.workload} ran on {device}, and runs on {new.device}"
    return None


def _regressions(study: Study, old: Row, new: Result, slack: float) -> Iterator[str]:
    is_a_build = new.strategy == BUILT_IN
    who = new.adapter if is_a_build else f"{new.strategy} on {new.adapter}"
    if (fault := study.faults.get((new.adapter, new.strategy))) and not old["disqualified"]:
        yield f"{who} is now unsafe: {fault}"
    further = ["peak_pool_bytes", "peak_mappings", *["driver_calls_per_command"] * is_a_build]
    further += ["total_ns_per_command"] * (not study.warms_up(new.adapter, new.workload))
    for figure in (*_FIGURES, *(key for key in further if _fits(key, old.get(key)))):
        before, now = old[figure], getattr(new, figure)
        if now > before * slack:
            yield f"{who}, {new.workload}: {figure} rose from {before:,} to {now:,}"


def _newly_broken(study: Study, baseline: Baseline, old: Row, new: Result) -> Iterator[str]:
    """The rules that a build breaks are no errors of its rows, but a new one is a regression."""
    if new.strategy == BUILT_IN:
        place = {"adapter": old["adapter"], "workload": old["workload"]}.items()
        known = [e for e in baseline.inherited if isinstance(e, dict) and place <= e.items()]
        for rule in study.inherited.get((new.adapter, new.workload), ()):
            if not any(isinstance(e.get("rules"), list) and rule in e["rules"] for e in known):
                yield f"{new.adapter}, {new.workload}: it now breaks {rule}"
