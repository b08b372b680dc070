"""Fit the pvc profile to the published benchmarks, and rewrite the pages that show the result.

    python benchmarks/calibration.py

It rewrites l0sim/profiles/pvc.toml, and docs/reference/calibration.md with its plot. Leaving each
row out takes a fit for each, about 20 minutes in all. Then run `make generate` and
benchmarks/pooling.py.
"""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from l0lab.bench.hardware.cases import Case, read_cases
from l0lab.bench.hardware.families import FAMILIES
from l0lab.bench.hardware.fitting import Fit, leave_one_out
from l0lab.bench.hardware.plot import comparison_plot
from l0lab.bench.hardware.report import microseconds, signed
from l0lab.bench.hardware.simulation import Outcome, median_error, simulate
from l0lab.bench.hardware.unknowns import PRIORS, with_followers, with_values
from l0lab.generate.manual.devices import COST
from l0lab.reports.files import write_text
from l0lab.reports.pages import Page, markdown
from l0lab.reports.progress import Progress
from l0sim import load_profile

ROOT = Path(__file__).resolve().parent.parent
PROFILE, DOCS = ROOT / "l0sim" / "profiles" / "pvc.toml", ROOT / "docs"
WORST = 5


def rewrite_profile(values: Mapping[str, int]) -> None:
    text = PROFILE.read_text("utf-8")
    for name, value in with_followers(values).items():
        text = re.sub(rf"(?m)^{name} = \d+", f"{name} = {value}", text)
    write_text(str(PROFILE), text)


def summary(columns: Mapping[str, Sequence[Outcome]]) -> str:
    rows = [["Costs", "Median error", "Mean", "Worst"]]
    for name, outcomes in columns.items():
        errors = [abs(each.error or 0) for each in outcomes]
        figures = median_error(outcomes), sum(errors) / len(errors), max(errors)
        rows.append([name, *(f"{figure:.1%}" for figure in figures)])
    return markdown(rows)


def brief(case: Case) -> str:
    defaults = FAMILIES[case.benchmark].parameters
    changed = {
        name: value for name, value in case.values.items() if value != defaults[name].default
    }
    words = [f"`{name}={value}`" for name, value in {**changed, **case.env}.items()]
    return " ".join([case.benchmark, *words])


def page_of(errors: str, worst: str, costs: str) -> str:
    page = Page(
        "Calibration",
        "Simulated times against published ones. [Figures](../figures.md#times) has the method.",
        "![Simulated against measured times, and each row's error](../images/calibration.svg)",
        errors,
    )
    page.add("The rows that are predicted worst", worst)
    page.add(
        "How loose each fitted cost is", "[Devices](devices.md#costs) has their values.", costs
    )
    return page.render("python benchmarks/calibration.py")


def main() -> None:
    cases, base = read_cases(), load_profile("pvc")
    with Progress("passes over the cases") as progress:
        fit = Fit(cases, base, PRIORS, progress.advance)
    left_out = []
    with Progress("fits without a row", len(cases)) as progress:
        for outcome in leave_one_out(cases, base, PRIORS):
            left_out.append(outcome)
            progress.advance()
    worst = sorted(range(len(cases)), key=lambda row: -abs(left_out[row].error or 0))[:WORST]
    fitted = [simulate(case, with_values(base, fit.values)) for case in cases]
    unfitted = [simulate(case, with_values(base, PRIORS)) for case in cases]

    worst_rows = [["", "Row", "Adapter", "Measured us", "Simulated", "Error", "Left out"]]
    for number, row in enumerate(worst, 1):
        case = cases[row]
        times = map(microseconds, (case.measured_us, fitted[row].simulated_us))
        errors = map(signed, (fitted[row].error, left_out[row].error))
        worst_rows.append([str(number), brief(case), case.adapter, *times, *errors])
    costs = [["Cost", "Prior", "Fitted within a factor of"]] + [
        [f"`{name}`", f"{PRIORS[name]:,}", f"{math.exp(spread):.2f}"]
        for name, spread in fit.spreads.items()
    ]
    errors = summary(
        {"Fitted to all rows": fitted, "Fitted without the row": left_out, "The priors": unfitted}
    )
    page = page_of(errors, markdown(worst_rows, "<<<>>>>"), markdown(costs))
    rewrite_profile(fit.values)
    write_text(str(DOCS / "reference" / "calibration.md"), page)
    write_text(str(DOCS / "images" / "calibration.svg"), comparison_plot(fitted, left_out, worst))
    print(errors)
    marks = {name: mark for name, _, mark, *_ in COST.findall(PROFILE.read_text("utf-8"))}
    if wrong := [name for name in PRIORS if (marks[name] == "fitted") != (name in fit.informed)]:
        print(f"\nOnly what the rows bear on is fitted. Change the marks of {', '.join(wrong)}.")


if __name__ == "__main__":
    main()
