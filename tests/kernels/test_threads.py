"""Real time does not decide whether a race with a host task or between waits is found."""

import json
from functools import cache
from pathlib import Path

import pytest
from cli_rig import l0sim
from sycl_rig import adapter_option, compiled, python_with_dpnp

from l0lab.native import execution
from l0lab.running.setup import Setup

KEEPS_THE_LOCK = {"UR_L0_QUEUE_SYNCHRONIZE_NON_BLOCKING": "0"}
READS_EARLY_FIVE_TIMES = """
import time, dpnp, numpy
x = dpnp.zeros(1000, dtype="i4", usm_type="shared")
view = numpy.frombuffer(x.get_array().usm_data, "i4")
for waits in [True, False] * 5:
    x += 1
    time.sleep(0.02)
    if waits:
        x.sycl_queue.wait()
    view[3]
    int(x[0])
"""


@cache
def program():
    return str(compiled(Path(__file__).with_name("threads.cpp")))


def run_of(*story, adapter="v1", schedule=None, env=()):
    env = {"UR_LOADER_USE_LEVEL_ZERO_V2": str(int(adapter == "v2")), **dict(env)}
    run, status, *_ = execution.execute([program(), *story], Setup(schedule=schedule, env=env))
    assert status == 0
    return run


def faults(run):
    return {(error.rule, error.blame) for error in run.errors}


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize(
    "story", ["slow-task", "polled", "wrong-event", "task-first", "hidden-by-a-task"]
)
def test_a_missing_dependency_is_found_whichever_thread_is_slow(story, adapter):
    assert faults(run_of(story, adapter=adapter)) == {("ZE-MEM-RACE", "program")}
    assert not run_of(story, "right", adapter=adapter).findings


def test_in_a_larger_pool_one_tasks_wait_does_not_hide_the_race_of_another():
    env = {"SYCL_QUEUE_THREAD_POOL_SIZE": "3"}
    assert faults(run_of("beside-a-task", env=env)) == {("ZE-MEM-RACE", "program")}
    assert not run_of("beside-a-task", "right", env=env).findings


@pytest.mark.dpctl
def test_the_task_that_dpnp_adds_to_a_kernel_hides_no_early_read(execute):
    run = execute(python_with_dpnp(), "-c", READS_EARLY_FIVE_TIMES)
    assert [(f["rule"], f["count"]) for f in run.report["findings"]] == [("ZE-MEM-RACE", 5)]


def test_a_task_and_a_thread_that_spin_for_each_other_get_through_and_the_report_says_so():
    run = run_of("each-spins-for-the-other")
    assert not run.findings
    assert sum("host task" in gap for gap in run.coverage.not_checked) == 2


@pytest.mark.parametrize("schedule", ["timed", "random:1"])
def test_each_kind_of_task_still_runs_as_it_should(capfd, schedule):
    assert not run_of("kinds-of-task", adapter="v2", schedule=schedule).errors
    assert capfd.readouterr().out == "1 thrown\n1 native\n3 counted\nnot waited for\n"


def test_a_wait_that_retires_another_threads_work_is_found_with_no_option():
    found = faults(run_of("share-a-queue"))
    assert ("UR-WAIT-RETURNED-EARLY", "adapter") in found
    assert {blame for _, blame in found} == {"adapter"}
    assert not run_of("share-a-queue", env=KEEPS_THE_LOCK).findings
    assert not run_of("share-a-queue", adapter="v2").findings


def test_a_search_gives_a_token_for_that_wait():
    words = "explore", "--json=-", "--no-shrink", adapter_option("v1"), "--", program()
    token = json.loads(l0sim(*words, "share-a-queue").stdout)["failure"]["token"]
    assert token.startswith(("t1:", "random:", "pct:"))
    for _ in range(3):
        found = faults(run_of("share-a-queue", schedule=token))
        assert ("UR-WAIT-RETURNED-EARLY", "adapter") in found
    assert not run_of("share-a-queue", schedule=token, env=KEEPS_THE_LOCK).findings
