import csv
import re
from xml.etree import ElementTree

import pytest
from cli_rig import ROOT
from distributed import LocalCluster
from pooling_rig import FILLS, SMALL, bench, data, rows, standings, text

from l0lab.bench.pooling import report
from l0lab.bench.pooling.plan import Choices, make_plan
from l0lab.bench.pooling.study import run_study
from l0lab.bench.pooling.terminal import render_study
from l0lab.executors import open_executor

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


@pytest.fixture(scope="module")
def study():
    with open_executor() as executor:
        choices = Choices(adapters=["v1"], workloads=["steady", "phases"])
        return run_study(make_plan(choices), executor)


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
    assert brief.index("Nothing beats") < brief.index("Ranking on v1")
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


def test_the_unbeaten_are_those_that_none_is_better_than(study):
    ranking = standings(report.as_data(study))
    unbeaten = {name for name, each in ranking.items() if each["unbeaten"]}
    assert {"thread-shards", "adaptive"} <= unbeaten
    # The first is slower with as many events, and the second takes more memory for no gain.
    assert not {"keyed-lifo", "doubling", "queue-pools"} & unbeaten


def test_a_workload_that_never_warms_up_is_ranked_by_its_whole_run(folder):
    (folder / "app.py").write_text("LEAKED = 0" + FILLS.replace("range(5)", "range(100)"))
    words = "--adapter=v2", "--no-sweep", "--pool=keyed-lifo", "--pool=keyed-lifo(burst=200)"
    found = data("--workload=app.py", *words)
    lazy, eager = (rows(found)[name] for name in ("keyed-lifo", "keyed-lifo(burst=200)"))
    assert not lazy["warms_up"]
    # The burst falls in what would be the warm-up, and so looks free.
    assert eager["host_ns_per_command"] < lazy["host_ns_per_command"]
    assert "keyed-lifo(burst=200)" in standings(found)["keyed-lifo"]["always_beats"]
    assert "app.py never warms up" in text("--workload=app.py", *words)
    assert "never warm" not in text("--workload=bursts", *words)


def test_scale_reaches_a_script_that_takes_it_and_names_one_that_does_not(folder):
    scaled = FILLS.replace("(sim)", "(sim, scale=1)").replace("range(5)", "range(5 * scale)")
    (folder / "long.py").write_text(f"LEAKED = 0{scaled}")
    (folder / "fixed.py").write_text(f"LEAKED = 0{FILLS}")
    words = "--workload=long.py", "--workload=fixed.py", "--scale=3", *SMALL[2:]
    commands = {row["workload"]: row["commands"] for row in data(*words)["results"]}
    assert commands == {"long.py(scale=3)": 15, "fixed.py": 5}
    assert "--scale did not make fixed.py longer" in text(*words)


def test_threads_get_a_spread_a_tie_and_the_name_of_their_lock(folder):
    found = data("--workload=server.py", *SMALL[2:], "--html=page.html")
    fifo, adaptive = (rows(found)[name] for name in ("keyed-fifo", "adaptive"))
    assert adaptive["host_ns_per_command"] > 1.1 * fifo["host_ns_per_command"]
    assert adaptive["host_ns_low"] < fifo["host_ns_high"]
    assert [each["rank"] for each in found["ranking"] if each["rank"]] == [{"profile": 1}] * 2
    assert "the lock of the kernel k (" in (folder / "page.html").read_text()
    assert rows(data(*SMALL))["adaptive"]["host_ns_low"] is None


def test_which_burst_and_for_each_queue_or_each_context(folder):
    pools = "--pool=burst_pools:Q1", "--pool=burst_pools:C1", "--vary", "burst=1,256"
    words = "--workload=three-queues(depth=10)", "--adapter=v2", "--no-sweep", "--plot=plot.svg"
    found = data(*words, *pools)
    events = {(p["series"][-2], p["value"]): p["peak_events"] for p in found["curves"]}
    assert events == {("Q", 1): 50, ("Q", 256): 768, ("C", 1): 50, ("C", 256): 256}
    unbeaten = {name for name, each in standings(found).items() if each["unbeaten"]}
    assert unbeaten == {"keyed-fifo", "burst_pools:Q1(burst=1)", "burst_pools:C1(burst=1)"}
    assert {"Q1", "C1", "256"} <= {*ElementTree.parse(folder / "plot.svg").getroot().itertext()}


def test_a_workload_varies_too():
    found = data("--workload=deep-pipeline", "--vary=depth=2,5", "--adapter=v2", *SMALL[4:])
    own = [(p["value"], p["peak_events"]) for p in found["curves"] if p["series"] == "adaptive"]
    assert own == [(2, 2), (5, 5)]


def test_values_that_repeat_do_not_push_out_a_later_one():
    plan = make_plan(Choices(vary=["limit=" + "4," * 100 + "8"]))
    assert plan.varied == {"limit": [4, 8]}


def test_vary_alone_picks_the_strategies_that_have_the_parameter():
    plan = make_plan(Choices(vary=["limit=4"]))
    assert [*plan.strategies] == [
        *("keyed-fifo", "queue-pools", "bounded(limit=4)", "thread-shards(limit=4)")
    ]


def test_losses_are_listed(study):
    losses = report.as_data(study)["losses"]
    assert {(loss["workload"], loss["rival"]) for loss in losses} == {("phases", "queue-pools")}


def test_jobs_and_dask_give_the_same_report():
    words = "--workload=handoff", "--workload=sycl-stencil", "--adapter=v2", "--pool=lock-free"
    here = data(*words)
    assert data(*words, "--jobs", "2") == here
    options = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=1, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=options
    ) as cluster:
        assert data(*words, "--scheduler", cluster.scheduler_address) == here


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
def test_a_script_is_a_workload_and_its_own_error_is_no_strategys(folder, leaked):
    (folder / "app.py").write_text(f"LEAKED = {leaked}{FILLS}")
    found = data("--workload", "app.py", *SMALL[2:], "--html", "page.html", status=leaked)
    assert {(row["commands"], row["peak_needed"]) for row in found["results"]} == {(5, 5)}
    assert [name for name, row in rows(found).items() if row["disqualified"]] == ["queue-pools"]
    told = "The program itself breaks UR-LEAK, in app.py" in (folder / "page.html").read_text()
    assert told == leaked


def test_a_log_is_a_workload():
    log = str(ROOT / "examples" / "mixed-kinds-2025.0.3.log")
    counters = "--env", "UR_L0_USE_DRIVER_INORDER_LISTS=1"
    found = data("--workload", log, *SMALL[2:], "--pool", "single-list", *counters, status=1)
    peaks = {row["strategy"]: row["peak_events"] for row in found["results"]}
    assert peaks["single-list"] > 100
    assert peaks["keyed-fifo"] == peaks["adaptive"] == 2


def test_a_file_name_stays_text_in_every_output(folder):
    name = "=1+<img src=x>.py"
    (folder / name).write_text(f"LEAKED = 0{FILLS}")
    files = "--csv", "rows.csv", "--html", "page.html"
    result = bench("--workload", name, *SMALL[2:], "--details", *files)
    assert f"{name} on v1" in result.stdout
    rows = list(csv.DictReader((folder / "rows.csv").read_text().splitlines()))
    assert [row["workload"] for row in rows] == [f"'{name}"] * 3
    page = (folder / "page.html").read_text("utf-8")
    assert "=1+&lt;img src=x&gt;.py" in page
    assert not re.search(r'<img|<script|href="(?!data:)|url\(', page)
    plot = ElementTree.fromstring(re.search(r"<svg.*</svg>", page, re.DOTALL)[0])
    assert "adaptive" in plot.itertext()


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
        ("--pool bounded(64)", "arguments go by name"),
        ("--pool bounded(limit=1,limit=2)", "arguments go by name"),
        ("--pool bounded(limt=64)", "has no parameter limt. It takes: limit"),
        ("--pool bounded(limit=1.5)", "limit of bounded is a whole number"),
        ("--pool bounded(limit=[1])", "a number, a word or a string"),
        ("--workload steady --pool bounded(limit=0)", "limit takes 1 to"),
        ("--workload server(threads=100000)", "threads takes 1 to 256"),
        ("--workload steady(depth=2)", "It takes: none"),
        ("--vary limit", "--vary takes NAME=A,B"),
        ("--vary limit=1,,2", "--vary takes NAME=A,B"),
        ("--workload steady --vary limit=1,2", "has a parameter limit"),
        ("--vary a=1,2,3,4,5,6,7,8,9 --vary b=1,2,3,4,5,6,7,8", "up to 64 combinations"),
        ("--workload server.py --scale 2", "cannot make server.py longer"),
        ("--workload sycl-stencil --scale 2", "as long as it was recorded"),
        ("--log app.log", "a program that follows"),
    ],
)
def test_bad_options_are_refused(folder, words, message):
    (folder / "idle.py").write_text("def scenario(sim): pass")
    result = bench(*SMALL[2:], *words.split())
    assert (result.exit_code, message in result.stderr) == (2, True)
