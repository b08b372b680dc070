"""`explore -- COMMAND` spares a run what it can, and gives the same results wherever it runs."""

import json
import shutil
from pathlib import Path

import pytest
from cli_rig import l0sim
from distributed import LocalCluster
from sycl_rig import compiled

from l0lab.search.reruns import RERUNS
from l0sim.compiled import runner


@pytest.fixture
def program(here, monkeypatch):
    shutil.copy(compiled(Path(__file__).with_name("fresh_start.cpp")), "program")
    monkeypatch.setenv("SYCL_OF_THE_USER", "1")
    return "./program"


def search(*words):
    return json.loads(l0sim("explore", "--json=-", "--no-shrink", *words).stdout)


def test_one_worker_serves_all_runs_and_keeps_nothing_of_one_for_the_next(program, monkeypatch):
    started, worker = [], runner.Worker
    monkeypatch.setattr(runner, "Worker", lambda library: started.append(1) or worker(library))
    found = search("--schedules=8", "--strategy=random", "--", program)
    assert (found["schedules"], found["failure"], found["inconclusive"]) == (8, None, [])
    assert len(started) <= 1


def test_a_schedule_that_would_repeat_a_run_is_not_run(program):
    before = RERUNS.skipped
    assert search("--schedules=30", "--strategy=pct", "--", program)["failure"] is None
    assert 0 < RERUNS.skipped - before < 29


def test_workers_elsewhere_give_the_same_results(here, tmp_path_factory, request):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("worker"))
        options = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
        cluster = LocalCluster(
            n_workers=1, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=options
        )
    program = request.getfixturevalue("program")
    ways = (), ("--jobs=2",), ("--scheduler", cluster.scheduler_address)
    with cluster:
        for words, rule in ((), None), (("forget",), "ZE-MEM-RACE"):
            first, *others = (search("--schedules=6", *way, "--", program, *words) for way in ways)
            assert others == [first, first]
            assert (first["failure"] and first["failure"]["findings"][0]["rule"]) == rule
