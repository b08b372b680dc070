"""Outcomes as data and as text, and a fit as a profile."""

import json
from collections.abc import Sequence
from typing import Any

from attrs import asdict

from l0lab.bench.hardware.fitting import Fit
from l0lab.bench.hardware.simulation import Outcome, median_error
from l0lab.bench.hardware.unknowns import UNKNOWNS, with_values
from l0lab.reports.text import table
from l0lab.results.run import FORMAT
from l0sim import Profile, plural


def as_data(outcomes: Sequence[Outcome], device: str) -> dict[str, Any]:
    cases = [
        {
            "benchmark": each.case.benchmark,
            "adapter": each.case.adapter,
            "parameters": each.case.parameters,
            "measured_us": each.case.measured_us,
            "simulated_us": each.simulated_us,
            "error": each.error,
        }
        for each in outcomes
    ]
    return {
        "format": FORMAT,
        "device": device,
        "median_error": median_error(outcomes),
        "cases": cases,
    }


def microseconds(time_us: float | None) -> str:
    return "-" if time_us is None else f"{time_us:,.{2 if time_us < 100 else 0}f}"


def signed(error: float | None) -> str:
    return "-" if error is None else f"{error:+.1%}"


def render(outcomes: Sequence[Outcome]) -> str:
    rows = [["benchmark", "adapter", "measured us", "simulated us", "error", "parameters"]]
    for each in outcomes:
        case = each.case
        times = microseconds(case.measured_us), microseconds(each.simulated_us)
        rows.append([case.benchmark, case.adapter, *times, signed(each.error), case.parameters])
    text = table(rows, "<<>>><")
    if errors := [abs(each.error) for each in outcomes if each.error is not None]:
        count = plural(len(errors), "measured case")
        text += (
            f"\n\nMedian error {median_error(outcomes):.1%}, worst {max(errors):.1%}, over {count}."
        )
    return text


def as_profile(fit: Fit, base: Profile) -> str:
    """Return the TOML of `base` with the fitted costs. It is whole, as a base must be built in."""
    marks = {}
    for name, unknown in UNKNOWNS.items():
        informed = name in fit.informed
        marks[name] = "fitted" if informed else "assumed: the cases say little about it"
        marks |= dict.fromkeys(unknown.followers, f"assumed: as {name}")

    def section(name: str, fields: dict[str, Any]) -> list[str]:
        tables = {key: value for key, value in fields.items() if isinstance(value, dict)}
        lines = ["", f"[{name}]"] if name else []
        for key, value in fields.items():
            if key not in tables:
                mark = f"  # {marks[key]}" if key in marks else ""
                lines.append(f"{key} = {json.dumps(value, ensure_ascii=False)}{mark}")
        for key, value in tables.items():
            lines += section(f"{name}.{key}".lstrip("."), value)
        return lines

    heading = "# From `l0sim bench hardware --fit`. An unmarked value is the starting profile's."
    fields = asdict(with_values(base, fit.values))
    del fields["beside"]
    return "\n".join([heading, *section("", fields), ""])
