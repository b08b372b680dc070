"""Compares a study with an earlier JSON report."""

from typing import Any

from attrs import frozen

from l0lab.bench.pooling.study import Plan, Study
from l0lab.reports.stored import read_report
from l0sim import InputError

_MAX_MIB = 16
_NAMES = "adapter", "workload", "strategy"
_FIGURES = "host_ns_per_command", "host_ns_p99", "peak_events", "peak_pools"
_SHAPE = "a report from `l0sim bench pooling --json`"


@frozen
class Comparison:
    regressions: list[str]
    compared: int
    not_run: int
    """The baseline's results that this study has no counterpart of."""


def read_baseline(path: str, plan: Plan) -> list[dict[str, Any]]:
    """Return the results in the report at `path`."""
    data = read_report(path, "baseline", _MAX_MIB, _SHAPE)
    if not isinstance(results := data.get("results"), list):
        raise InputError(f"the baseline {path} has no list of results. Give {_SHAPE}")
    if data.get("scale") != plan.scale:
        raise InputError(f"the baseline {path} has --scale {data.get('scale')}, not {plan.scale}")
    for number, row in enumerate(results):
        for key in (*_NAMES, *_FIGURES, "disqualified"):
            if not (isinstance(row, dict) and _fits(key, row.get(key))):
                raise InputError(f"the baseline {path} has no valid {key} in results[{number}]")
    return results


def _fits(key: str, value: object) -> bool:
    if key in _FIGURES:
        return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value < 2**63
    return isinstance(value, str if key in _NAMES else bool)


def compare(study: Study, baseline: list[dict[str, Any]], tolerance_percent: float) -> Comparison:
    """A figure regresses if it rises by more than the tolerance, as does a strategy made unsafe."""
    regressions, compared = [], 0
    for old in baseline:
        adapter, workload, strategy = (old[name] for name in _NAMES)
        new = study.get(adapter, workload, strategy)
        if new is None:
            continue
        compared += 1
        if (fault := study.faults.get((adapter, strategy))) and not old["disqualified"]:
            regressions.append(f"{strategy} on {adapter} is now unsafe: {fault.errors[0]}")
        for figure in _FIGURES:
            before, now = old[figure], getattr(new, figure)
            if now > before * (1 + tolerance_percent / 100):
                place = f"{strategy} on {adapter}, {workload}"
                regressions.append(f"{place}: {figure} rose from {before:,} to {now:,}")
    if not compared:
        raise InputError("the baseline shares no adapter, workload and strategy with this run")
    return Comparison(list(dict.fromkeys(regressions)), compared, len(baseline) - compared)
