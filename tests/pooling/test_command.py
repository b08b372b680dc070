import csv
import json
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from l0lab.bench.pooling import report
from l0lab.bench.pooling.study import Plan, run_study
from l0lab.bench.pooling.terminal import render_study
from l0lab.cli import main
from l0lab.executors import open_executor

ROOT = Path(__file__).parents[2]
SMALL = "--workload", "steady", "--adapter", "v1", "--no-sweep", "--pool", "adaptive"
SCRIPT = """
def scenario(sim):
    print("the script's own output")
    queue, memory = sim.queue(), sim.usm("device", 8)
    events = [sim.ur.enqueue_usm_fill(queue, memory, b"x", 8, event=True) for _ in range(5)]
    sim.ur.event_wait(events)
    for event in events[LEAKED:]:
        sim.ur.event_release(event)
"""
POOLS = """
from adapter.pooling.caches import KeyedLifo

class Forgets(KeyedLifo):
    def close(self): pass

class Raises(KeyedLifo):
    def keep(self, event): 1 / 0

class ReturnsText(KeyedLifo):
    def acquire(self, key, queue): return "event"

class SpoilsEvents(KeyedLifo):
    def acquire(self, key, queue):
        event = super().acquire(key, queue)
        del event.ze
        return event

class IgnoresProfiling(KeyedLifo):
    def release(self, event, queue, internal): self.keep(event)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    return tmp_path


def bench(*words):
    return CliRunner().invoke(main, ["bench", "pooling", *words], catch_exceptions=False)


def data(*words, status=0):
    result = bench(*words, "--json", "-")
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def standings(found):
    return {each["strategy"]: each for each in found["ranking"]}


@pytest.fixture(scope="module")
def study():
    with open_executor() as executor:
        return run_study(Plan(adapters=["v1"], workloads=["steady", "phases"]), executor)


def test_the_unsafe_are_not_ranked(study):
    ranking = standings(report.as_data(study))
    unsafe = {name for name, each in ranking.items() if each["disqualified"]}
    assert unsafe == {"single-list", "queue-pools"}
    assert all(bool(each["rank"]) != (name in unsafe) for name, each in ranking.items())
    assert set(ranking["keyed-fifo"]["relative_time"].values()) == {1.0}


def test_a_slow_reset_overturns_a_ranking(study):
    ranking = standings(report.as_data(study))
    assert "no-cache" in ranking["keyed-lifo"]["overtaken_by"]["reset 2.13 us"]
    assert "no-cache" not in ranking["keyed-lifo"]["always_beats"]
    assert "keyed-fifo" in ranking["adaptive"]["always_beats"]


def test_tied_strategies_share_a_rank_and_the_next_ranks_are_skipped(study):
    safe = [each for each in report.as_data(study)["ranking"] if each["rank"]]
    for costs in safe[0]["rank"]:
        ranks = sorted((each["rank"][costs], each["relative_time"][costs]) for each in safe)
        assert [time for _, time in ranks] == sorted(time for _, time in ranks)
        for position, (place, time) in enumerate(ranks, 1):
            assert place == position or place == ranks[position - 2][0]
            assert time - ranks[place - 1][1] < 0.007
    assert any(len({each["rank"][costs] for each in safe}) < len(safe) for costs in safe[0]["rank"])


def test_only_the_details_have_a_table_for_each_workload(study):
    brief, full = (render_study(study, details) for details in (False, True))
    assert "Ranking on v1" in brief
    assert ("steady on v1" in brief, "steady on v1" in full) == (False, True)


def test_a_releases_own_faults_disqualify_no_strategy(folder):
    (folder / "release_pools.py").write_text(POOLS)
    words = "--adapter", "v1@2025.0.3", "--workload", "no-events", "--no-sweep"
    pools = "--pool", "adaptive", "--pool", "single-list", "--pool", "release_pools:Forgets"
    found = data(*words, *pools, status=1)
    unsafe = {name for name, each in standings(found).items() if each["disqualified"]}
    assert unsafe == {"single-list", "release_pools:Forgets"}
    inherited = {each["workload"]: each["rules"] for each in found["inherited"]}
    assert "ZE-LEAK" in inherited["no-events"]


def test_losses_are_listed(study):
    losses = report.as_data(study)["losses"]
    assert {(loss["workload"], loss["rival"]) for loss in losses} == {("phases", "queue-pools")}


def test_jobs_give_the_same_report():
    words = "--workload", "many-threads", "--adapter", "v2", "--pool", "adaptive"
    assert data(*words, "--jobs", "2") == data(*words)


def test_the_example_is_safe_and_ranked(monkeypatch):
    monkeypatch.chdir(ROOT)
    name = "examples.own_pool:EightPerQueue"
    found = data("--pool", name, "--pool", "adaptive", "--workload", "bursts", "--no-sweep")
    own = [each for each in found["ranking"] if each["strategy"] == name]
    assert [(each["adapter"], each["disqualified"]) for each in own] == [("v1", None), ("v2", None)]
    assert all(each["rank"]["profile"] > 1 for each in own)
    assert name in {loss["strategy"] for loss in found["losses"]}


def test_a_users_faulty_strategy_is_disqualified_or_explained(folder):
    (folder / "faulty_pools.py").write_text(POOLS)
    for name in ("faulty_pools:Forgets", "faulty_pools:IgnoresProfiling"):
        assert standings(data(*SMALL, "--pool", name, status=1))[name]["disqualified"]
    messages = {
        "Raises": "faulty_pools.py:8",
        "ReturnsText": "ReturnsText.acquire returned 'event', not an event",
        "SpoilsEvents": "broke v1",
    }
    for name, message in messages.items():
        result = bench(*SMALL, "--pool", f"faulty_pools:{name}")
        assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize("leaked", [0, 1])
def test_a_script_is_a_workload(folder, leaked):
    (folder / "app.py").write_text(f"LEAKED = {leaked}{SCRIPT}")
    found = data("--workload", "app.py", *SMALL[2:], "--html", "page.html", status=leaked)
    rows = {(r["commands"], r["peak_needed"], r["disqualified"]) for r in found["results"]}
    assert rows == {(5, 5, True), (5, 5, bool(leaked))}


def test_a_log_is_a_workload():
    log = str(ROOT / "examples" / "mixed-kinds-2025.0.3.log")
    counters = "--env", "UR_L0_USE_DRIVER_INORDER_LISTS=1"
    found = data("--workload", log, *SMALL[2:], "--pool", "single-list", *counters, status=1)
    peaks = {row["strategy"]: row["peak_events"] for row in found["results"]}
    assert peaks["single-list"] > 100
    assert peaks["keyed-fifo"] == peaks["adaptive"] == 2


def test_a_file_name_stays_text_in_every_output(folder):
    name = "=1+<img src=x>.py"
    (folder / name).write_text(f"LEAKED = 0{SCRIPT}")
    result = bench("--workload", name, *SMALL[2:], "--csv", "rows.csv", "--html", "page.html")
    assert f"{name} on v1" in result.stdout
    rows = list(csv.DictReader((folder / "rows.csv").read_text().splitlines()))
    assert [row["workload"] for row in rows] == [f"'{name}"] * 3
    page = (folder / "page.html").read_text("utf-8")
    assert "=1+&lt;img src=x&gt;.py" in page
    assert not re.search(r'<img|<script|href="(?!data:)|url\(', page)
    plot = ElementTree.fromstring(re.search(r"<svg.*</svg>", page, re.DOTALL)[0])
    assert "adaptive" in plot.itertext()


def test_a_baseline_catches_a_regression(folder):
    earlier = data(*SMALL)
    baseline = folder / "baseline.json"
    baseline.write_text(json.dumps(earlier), "utf-16")
    words = *SMALL, "--baseline", "baseline.json"
    assert data(*words)["baseline"] == {"regressions": [], "compared": 3, "not_run": 0}
    _, pools, adaptive = earlier["results"]
    adaptive["host_ns_per_command"] *= 0.95
    baseline.write_text(json.dumps(earlier))
    result = bench(*words)
    assert result.exit_code == 1
    assert "regression: adaptive on v1, steady: host_ns_per_command rose" in result.stdout
    assert bench(*words, "--tolerance", "10").exit_code == 0
    pools |= {"disqualified": False, "peak_events": 1}
    baseline.write_text(json.dumps(earlier))
    unsafe, larger = data(*words, "--tolerance", "10", status=1)["baseline"]["regressions"]
    assert "queue-pools on v1 is now unsafe" in unsafe
    assert "peak_events rose from 1 to 64" in larger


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
    result = bench(*SMALL, "--baseline", "baseline.json")
    assert (result.exit_code, message in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--workload stedy", "Did you mean steady"),
        ("--workload idle.py", "enqueues no command"),
        ("--workload idle.py --csv idle.py", "is an input"),
        ("--pool lifo", "unknown pool"),
        ("--adapter v3", "unknown adapter"),
        ("--adapter v1@1999", "unknown release"),
        ("--device nothing", "unknown device"),
        ("--json out --html out", "both name"),
        ("--tolerance nan", "takes a percentage"),
        ("--baseline missing.json", "cannot read"),
    ],
)
def test_bad_options_are_refused(folder, words, message):
    (folder / "idle.py").write_text("def scenario(sim): pass")
    result = bench(*SMALL[2:], *words.split())
    assert (result.exit_code, message in result.stderr) == (2, True)
