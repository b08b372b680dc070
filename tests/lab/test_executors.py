import itertools
import math
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import time

import pytest
from distributed import LocalCluster

from adapter.pooling.registry import load_strategy
from l0lab.executors import open_executor
from l0lab.reports import progress
from l0sim import InputError


def cluster_of(workers):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module", params=["here", "processes", "dask"])
def executor(request):
    if request.param == "dask":
        with cluster_of(1) as cluster, open_executor(scheduler=cluster.scheduler_address) as opened:
            yield opened
    else:
        with open_executor(jobs=2 if request.param == "processes" else 1) as opened:
            yield opened


def test_results_come_in_input_order(executor):
    numbers = [20_000, *range(30)]
    assert list(executor.map(math.factorial, numbers)) == [math.factorial(n) for n in numbers]
    assert list(executor.map(abs, [])) == []


def test_an_item_arrives_untouched(executor):
    assert list(executor.map(len, [(abs, -1), {"a": [1]}])) == [2, 1]


def test_endless_items_are_taken_a_few_at_a_time(executor):
    items = itertools.count()
    results = executor.map(str, items)
    assert list(itertools.islice(results, 20)) == [str(n) for n in range(20)]
    results.close()
    assert next(items) <= 20 + 8


def test_an_input_error_arrives_in_its_turn(executor):
    results = executor.map(load_strategy, ["no-cache", "nonsense", "no-cache"])
    assert next(results) == load_strategy("no-cache")
    with pytest.raises(InputError, match="nonsense"):
        next(results)


def test_an_error_of_the_items_comes_after_the_results_before_it(executor):
    results = executor.map(str, (6 // n for n in (2, 1, 0)))
    assert [next(results), next(results)] == ["3", "6"]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_closing_the_iterator_ends_running_tasks():
    before = set(multiprocessing.active_children())
    with open_executor(jobs=2) as executor:
        results = executor.map(time.sleep, [0, 600, 600, 600])
        next(results)
        results.close()
        assert set(multiprocessing.active_children()) == before


def test_a_worker_that_dies_is_reported():
    with open_executor(jobs=2) as executor, pytest.raises(InputError, match="died"):
        list(executor.map(os._exit, [1]))


SLEEPER = """
import time
from l0lab.executors import open_executor
try:
    with open_executor(jobs=2) as executor:
        for _ in executor.map(time.sleep, [0, 600, 600, 600]):
            print("running", flush=True)
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize("interrupt", [True, False])
def test_no_worker_outlives_an_interrupted_or_killed_command(interrupt):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SLEEPER], process_group=0, **pipes) as command:
        assert command.stdout.readline() == "running\n"
        if interrupt:
            os.killpg(command.pid, signal.SIGINT)
        else:
            command.kill()
        # The workers hold these pipes too, so they close only when all have ended.
        out, err = command.communicate(timeout=60)
    assert out == "interrupted\n" * interrupt
    assert "Traceback" not in err


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr("l0lab.executors._CONNECT_S", 1)


def refusal(**options):
    with pytest.raises(InputError) as caught, open_executor(**options):
        pass
    return str(caught.value)


def test_an_unreachable_scheduler_is_refused(impatient):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "cannot reach" in refusal(scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_scheduler_without_workers_is_refused(impatient):
    with cluster_of(0) as cluster:
        assert "no workers" in refusal(scheduler=cluster.scheduler_address)


def test_bad_options_are_refused(monkeypatch):
    assert "--jobs takes" in refusal(jobs=0)
    assert "not both" in refusal(jobs=2, scheduler="unused")
    assert "takes an address" in refusal(scheduler="")
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "extra `dask`" in refusal(scheduler="unused")


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_is_sparse_in_a_log_and_erased_on_a_terminal(terminal, monkeypatch, capsys):
    monkeypatch.setattr(progress, "monotonic", itertools.count().__next__)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress.Progress("runs", 25) as line:
        for _ in range(25):
            line.advance()
    shown = capsys.readouterr().err
    if terminal:
        assert shown.endswith(f"\r25 of 25 runs in 25 s\r{' ' * 21}\r")
    else:
        assert shown == "10 of 25 runs in 10 s\n20 of 25 runs in 20 s\n"
