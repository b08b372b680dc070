"""A study as data."""

import csv
import io
from typing import Any

from attrs import asdict, fields_dict
from attrs.filters import exclude

from adapter.pooling.registry import is_built_in
from l0lab.bench.pooling.curves import curves
from l0lab.bench.pooling.ranking import losses, rank
from l0lab.bench.pooling.results import Result
from l0lab.bench.pooling.study import Study
from l0lab.bench.pooling.sweep import PROFILE
from l0lab.results.run import FORMAT
from l0lab.running.setup import Setup
from l0sim import load_profile

_NOT_IN_CSV = "ze_calls", "ran_to_its_end", "host_ns_by_cause", "held_at_peak", "programs_rules"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def challengers(study: Study) -> list[str]:
    """Return the strategies whose losses to upstream's are listed."""
    names = study.plan.strategies if study.plan.ranked else ()
    return [name for name in names if name == "adaptive" or not is_built_in(name)]


def as_data(study: Study) -> dict[str, Any]:
    plan, choices = study.plan, study.plan.choices
    rows = _rows(study)
    return {
        "format": FORMAT,
        "device": choices.device_name,
        "profile": asdict(load_profile(choices.device_name)),
        "env": Setup(env=choices.env).shown_env,
        "scale": choices.scale,
        "results": [row for row in rows if row["costs"] == PROFILE.name],
        "sweep": [row for row in rows if row["costs"] != PROFILE.name],
        "ranking": [asdict(each) for adapter in plan.ranked for each in rank(study, adapter)],
        "curves": [asdict(each) for on in plan.workloads_on for each in curves(study, on)],
        "losses": [asdict(loss) for name in challengers(study) for loss in losses(study, name)],
        "inherited": [
            {"adapter": adapter, "workload": workload, "rules": rules}
            for (adapter, workload), rules in study.inherited.items()
        ],
    }


def as_csv(study: Study) -> str:
    figures = (key for key in fields_dict(Result) if key not in _NOT_IN_CSV)
    columns, text = ["format", *figures, "disqualified"], io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    for row in _rows(study):
        row |= {"format": FORMAT, "errors": "; ".join(row["errors"])}
        writer.writerow(_inert(row[column]) for column in columns)
    return text.getvalue()


def _rows(study: Study) -> list[dict[str, Any]]:
    return [
        asdict(result, filter=exclude("programs_rules"))
        | {"disqualified": (result.adapter, result.strategy) in study.faults}
        for result in study.results
    ]


def _inert(cell: object) -> object:
    """Keep a spreadsheet from running a file's name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
