import re
from pathlib import Path

import pytest
from attrs import evolve
from page_rig import text

from l0lab.bench.hardware import report
from l0lab.bench.hardware.cases import read_cases
from l0lab.bench.hardware.fitting import Fit, leave_one_out
from l0lab.bench.hardware.simulation import median_error, simulate
from l0lab.bench.hardware.unknowns import PRIORS, UNKNOWNS, values_in, with_values
from l0sim import load_profile

ROOT = Path(__file__).parents[2]
PVC = load_profile("pvc")
LAUNCH = "zeCommandListAppendLaunchKernel"
TRUTH = {LAUNCH: 2500, "zeEventCreate": 600, "dependency_gap_ns": 3000}


@pytest.fixture(scope="module")
def elsewhere():
    """Rows as a machine with other costs would measure them."""
    machine = with_values(PVC, TRUTH)
    cases = [case for case in read_cases() if case.adapter == "none"][:14]
    return [evolve(case, measured_us=simulate(case, machine).simulated_us) for case in cases]


@pytest.fixture(scope="module")
def fit(elsewhere):
    return Fit(elsewhere, PVC, values_in(PVC))


def test_a_fit_finds_the_costs_of_another_machine(fit):
    assert {name: fit.values[name] for name in TRUTH} == pytest.approx(TRUTH, rel=0.2)
    assert set(TRUTH) <= fit.informed


def test_a_cost_that_no_row_uses_keeps_its_prior_and_is_marked_assumed(fit):
    assert fit.values["v1_command_ns"] == PVC.costs.v1_command_ns
    text = report.as_profile(fit, PVC)
    assert re.search(r"^v1_command_ns = \d+  # assumed", text, re.MULTILINE)
    assert f"\n{LAUNCH} = {fit.values[LAUNCH]}  # fitted\n" in text


def test_the_written_profile_loads_as_the_fitted_one(fit, tmp_path):
    base = evolve(load_profile("pvc-1550:2"), name='a "quoted" name\\')
    (path := tmp_path / "mine.toml").write_text(report.as_profile(fit, base), "utf-8")
    assert load_profile(path) == with_values(base, fit.values)


def test_a_row_that_is_left_out_does_not_shape_its_own_prediction(elsewhere):
    (true,) = (case for case in elsewhere if case.benchmark == "EmptyKernel")
    skewed = evolve(true, measured_us=true.measured_us * 1.5)
    others, priors = elsewhere[:6], values_in(PVC)
    with_it = Fit([skewed, *others], PVC, priors)
    assert abs(simulate(skewed, with_values(PVC, with_it.values)).error) < 0.1
    first, second = (next(leave_one_out([row, *others], PVC, priors)) for row in (true, skewed))
    assert first.simulated_us == second.simulated_us
    assert second.error < -0.25


def test_a_fit_to_a_long_row_holds_at_its_full_length(case):
    long = case("MemcpyExecute", "v2", NumThreads=6, NumOpsPerThread=30)
    slower = with_values(PVC, {"copy_switch_ns": 2500})
    long = evolve(long, measured_us=simulate(long, slower).simulated_us)
    fit = Fit([long], PVC, values_in(PVC))
    assert abs(simulate(long, with_values(PVC, fit.values)).error) < 0.01


def test_pvc_meets_the_published_times_and_the_priors_alone_do_not():
    cases = []
    for case in read_cases():
        # The long rows are cut to 50 repetitions, and their times with them.
        if share := 50 / case.values.get("NumOpsPerThread", float("inf")):
            values = {**case.values, "NumOpsPerThread": 50}
            case = evolve(case, values=values, measured_us=case.measured_us * share)
        cases.append(case)
    outcomes = [simulate(case, PVC) for case in cases]
    assert median_error(outcomes) <= 0.02
    assert max(abs(each.error) for each in outcomes) <= 0.1
    short = [case for case in cases if case.benchmark != "MemcpyExecute"]
    assert median_error([simulate(case, with_values(PVC, PRIORS)) for case in short]) > 0.02


def test_every_cost_has_one_of_three_marks_and_the_manual_has_the_fitted_values():
    costs = (ROOT / "l0sim/profiles/pvc.toml").read_text("utf-8").partition("\n[costs]")[2]
    marks = dict(re.findall(r"(?m)^(\w+) = \d+(?:  # (\w+))?", costs))
    assert set(marks.values()) == {"measured", "fitted", "assumed"}
    assert {name for name, mark in marks.items() if mark == "fitted"} <= set(UNKNOWNS)
    manual = text("docs/reference/calibration.md") + text("docs/reference/devices.md")
    rows = [
        f"| `{name}` | {figure:,} |"
        for name, value in values_in(PVC).items()
        for figure in (PRIORS[name], value)
    ]
    assert [row for row in rows if row not in manual] == []
