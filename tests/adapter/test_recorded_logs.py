"""The Python adapters make the driver calls that Intel's made for the same programs."""

import json

import pytest
from log_rig import DATA, EXAMPLE_LOG, text_of
from ur_rig import SCHEDULES

from l0lab import Setup, replay_log

EXPECTED = json.loads((DATA / "expected.json").read_text())
DEFECTS = {"2025.0.3": ["event-cache-mixed-kinds"], "2025.2.2": ["blocking-copy-left-in-batch"]}
PASSES_BARRIERS = {"random-v1-batched-2.log": ["open-batch-passes-barrier"]}
# A count that expected.json leaves out for one log, and gives for another, is zero.
COUNTED = {function for recorded in EXPECTED.values() for function in recorded["ze_calls"]}


def replay(name, schedule, defects=()):
    recorded = EXPECTED[name]
    # Both releases ran the same program, so one log serves.
    path = EXAMPLE_LOG if name.startswith("mixed") else DATA / f"{name}.gz"
    defects = [*DEFECTS.get(recorded["release"], ()), *defects]
    setup = Setup(adapter=recorded["adapter"], env=recorded["env"], defects=defects)
    return replay_log(path, setup | Setup(schedule=schedule))


@pytest.mark.parametrize("name", EXPECTED)
def test_the_counts_are_exact(name):
    calls = replay(name, "eager", PASSES_BARRIERS.get(name, ())).ze_calls
    expected = EXPECTED[name]["ze_calls"]
    functions = COUNTED if name.startswith("random") else expected
    assert {function: calls[function] for function in functions if function in calls} == expected


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith("random")])
def test_a_valid_program_draws_no_error_under_any_schedule(name):
    assert [replay(name, schedule).errors for schedule in SCHEDULES] == [[]] * len(SCHEDULES)


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("name", [name for name in EXPECTED if name.startswith("blocking")])
def test_the_error_is_on_the_line_before_the_program_says_stale(name, schedule):
    lines = text_of(name).splitlines()
    stale = [f"{name}.gz:{number}" for number, line in enumerate(lines) if line == "stale"]
    assert len(stale) + lines.count("fresh") == 1
    errors = [(error.rule, *error.locations) for error in replay(name, schedule).errors]
    assert errors == [("UR-BLOCKING-RETURNED-EARLY", where) for where in stale]
