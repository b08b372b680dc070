"""A regression fails however its names are spelt, and so does what cannot be compared."""

import json
import shutil

import pytest
from pooling_rig import FILLS, SMALL, bench, data

GATE = "--baseline", "baseline.json"


def store(folder, report, encoding="utf-8"):
    (folder / "baseline.json").write_text(json.dumps(report), encoding)


def test_a_regression_is_caught(folder):
    earlier = data(*SMALL)
    store(folder, earlier, "utf-16")
    passed = {"regressions": [], "compared": 3, "not_run": 0, "not_compared": []}
    assert data(*SMALL, *GATE)["baseline"] == passed
    _, pools, adaptive = earlier["results"]
    adaptive["host_ns_per_command"] *= 0.95
    store(folder, earlier)
    result = bench(*SMALL, *GATE)
    assert result.exit_code == 1
    assert "regression: adaptive on v1, steady: host_ns_per_command rose" in result.stdout
    assert bench(*SMALL, *GATE, "--tolerance", "10").exit_code == 0
    pools |= {"disqualified": False, "peak_events": 1, "peak_pool_bytes": 1024}
    store(folder, earlier)
    found = data(*SMALL, *GATE, "--tolerance", "10", status=1)
    unsafe, events, memory = found["baseline"]["regressions"]
    assert "queue-pools on v1 is now unsafe" in unsafe
    assert "peak_events rose from 1 to 64" in events
    assert "peak_pool_bytes rose from 1,024 to 65,536" in memory


@pytest.mark.parametrize(
    ("workload", "pool"),
    [
        ("./app.py", "burst_pools.py:C8"),
        ("link.py", "burst_pools:C8(burst=None)"),
        ("moved/app.py", "moved.burst_pools:C8"),
    ],
)
def test_another_spelling_is_compared_all_the_same(folder, workload, pool):
    (folder / "app.py").write_text(f"LEAKED = 0{FILLS}")
    (folder / "link.py").symlink_to("app.py")
    (folder / "moved").mkdir()
    for name in "app.py", "burst_pools.py":
        shutil.copy(name, "moved")
    earlier = data(*SMALL[2:], "--workload=app.py", "--pool=burst_pools:C8")
    earlier["results"][-1]["peak_events"] = 7
    store(folder, earlier)
    found = data(*SMALL[2:], "--workload", workload, "--pool", pool, *GATE, status=1)["baseline"]
    assert (found["compared"], found["not_compared"]) == (4, [])
    assert found["regressions"] == [f"{pool} on v1, {workload}: peak_events rose from 7 to 8"]


@pytest.mark.parametrize(
    ("then", "now", "problem"),
    [
        ("--workload=handoff", "", "the baseline has the workload handoff, and this run does not"),
        ("", "--workload=handoff", "the baseline lacks the workload handoff"),
        ("", "--adapter=v2", "the baseline lacks the adapter v2"),
        ("--pool=bounded(limit=4)", "--pool=bounded", "has the strategy bounded(limit=4), and"),
    ],
)
def test_what_has_no_counterpart_fails(folder, then, now, problem):
    store(folder, data(*SMALL, *then.split()))
    result = bench(*SMALL, *now.split(), *GATE)
    assert (result.exit_code, problem in result.stdout) == (1, True)
    assert "regression:" not in result.stdout


def test_what_is_built_in_may_be_newer_than_the_baseline(folder):
    store(folder, data(*SMALL))
    assert bench(*SMALL[:5], *GATE).exit_code == 0


def test_a_script_that_was_edited_is_another_workload(folder):
    words = *SMALL[2:], "--workload=app.py"
    (folder / "app.py").write_text(f"LEAKED = 0{FILLS}")
    store(folder, data(*words))
    for old, new, problem in [
        ("range(5)", "range(4)", "app.py had 5 commands, and has 4"),
        (
            "def ",
            "import l0lab\nSETUP = l0lab.Setup(device='bmg')\ndef ",
            "ran on pvc, and runs on",
        ),
    ]:
        (folder / "app.py").write_text(f"LEAKED = 0{FILLS.replace(old, new)}")
        assert problem in data(*words, *GATE, status=1)["baseline"]["not_compared"][0]


@pytest.mark.parametrize("is_released", [False, True])
@pytest.mark.parametrize(
    ("option", "problem"),
    [
        ("--device=dg2", "made on the device pvc, and this run is on dg2"),
        ("--env=UR_L0_BATCH_SIZE=2", "UR_L0_BATCH_SIZE was not set, and is 2"),
        ("--device=pvc:1", ""),
    ],
)
def test_another_device_or_variable_is_refused(folder, is_released, option, problem):
    store(folder, {k: v for k, v in data(*SMALL).items() if not (is_released and k == "profile")})
    result = bench(*SMALL, option, *GATE)
    assert (result.exit_code, problem in result.stderr) == (2 * bool(problem), True)


def test_so_is_a_profile_that_was_edited(folder):
    (folder / "card.toml").write_text('format = 1\nbase = "pvc"\n')
    store(folder, data(*SMALL, "--device=card.toml"))
    assert bench(*SMALL, "--device=./card.toml", *GATE).exit_code == 0
    (folder / "card.toml").write_text('format = 1\nbase = "pvc"\n[costs]\nlock_ns = 1\n')
    assert "card.toml has changed" in bench(*SMALL, "--device=card.toml", *GATE).stderr


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("", "is not JSON"),
        pytest.param("[" * 100_000, "is not JSON", id="deep"),
        ("[]", "no report of l0sim"),
        ('{"format": 2, "results": []}', "has format 2"),
        ('{"format": 1, "scale": 3, "results": []}', "--scale 3"),
        ('{"format": 1, "scale": 1, "results": [7]}', "no valid adapter in results[0]"),
        ('{"format": 1, "scale": 1, "results": []}', "shares no"),
    ],
)
def test_a_bad_baseline_is_refused(folder, contents, message):
    (folder / "baseline.json").write_text(contents)
    result = bench(*SMALL, *GATE)
    assert (result.exit_code, message in result.stderr) == (2, True)
