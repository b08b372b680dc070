"""Files that a release wrote still open, and give what they gave then."""

import json
from pathlib import Path

import pytest
from cli_rig import BLOCKING, report

RELEASED = Path(__file__).parents[1] / "data/released"


@pytest.fixture(autouse=True)
def among_the_files(monkeypatch):
    monkeypatch.chdir(RELEASED)


def stored(name):
    return json.loads(Path(name).read_text("utf-8"))


def less_added_keys(now, then):
    """Tables of counts are kept whole, as a new key there is another result."""
    if isinstance(now, list) and len(now) == len(then):
        return list(map(less_added_keys, now, then))
    if isinstance(now, dict) and not all(isinstance(value, int) for value in then.values()):
        return {key: less_added_keys(now[key], then[key]) for key in then if key in now}
    return now


def test_a_profile_and_a_suppression_file_give_the_stored_report():
    then = stored("report.json")
    files = "--device", "profile.toml", "--suppress", "suppressions.toml"
    status, now = report("run", "scenario.py", "--defect", BLOCKING, *files)
    # That release did not see the race with a copy that is still in its batch.
    race = now["findings"].pop()
    assert (race["rule"], race["blame"]) == ("ZE-MEM-RACE", "adapter")
    assert (status, less_added_keys(now, then)) == (1, then)


def test_without_its_profile_the_run_takes_another_time():
    _, now = report("run", "scenario.py", "--defect", BLOCKING)
    assert now["simulated_ns"] != stored("report.json")["simulated_ns"]


def test_a_token_repeats_the_failure_that_it_was_found_for():
    then = stored("token-report.json")
    (name,), token = then["defects"], then["schedule"]
    assert token.startswith("t1:")
    status, now = report("run", name, "--defect", name, "--schedule", token)
    # A race now explains itself in other words.
    (race,) = (each for each in then["findings"] if each["rule"] == "ZE-MEM-RACE")
    state = race.pop("details")[0]
    assert any(state in each["details"] for each in now["findings"] if each["bytes"])
    assert (status, less_added_keys(now, then)) == (1, then)
    assert report("run", name, "--defect", name, "--schedule", "t1:0")[0] == 0


def test_a_baseline_is_compared_whole_and_has_todays_counts():
    then = stored("baseline.json")
    study = "--workload=steady", "--adapter=v1", "--pool=keyed-fifo", "--pool=adaptive"
    baseline = "--baseline=baseline.json"
    status, now = report("bench", "pooling", *study, "--no-sweep", baseline)
    passed = {"regressions": [], "compared": 3, "not_run": 0, "not_compared": []}
    assert (status, now["baseline"]) == (0, passed)
    assert then.keys() <= now.keys()
    for new, old in zip(now["results"], then["results"], strict=True):
        # Times no longer have the queue's teardown, and adaptive now pays for its atomics.
        times = {key: pytest.approx(ns, rel=0.1) for key, ns in old.items() if "_ns" in key}
        assert less_added_keys(new, old) == old | times
