"""Each way in which a kernel of a SYCL program goes wrong, beside its correct twin."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import pytest
from sycl_rig import adapter_option, compiled

SOURCE = Path(__file__).parent / "faulty/mishaps.cpp"
L0SIM = sys.executable, "-m", "l0lab"


@cache
def mishaps(*options):
    return compiled(SOURCE, *options)


def line_of(text):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


def errors(report):
    return [each for each in report["findings"] if each["severity"] == "error"]


def eventually(look):
    for _ in range(1200):
        if found := look():
            return found
        time.sleep(0.05)
    raise TimeoutError


def marked_processes(mark):
    """Those that have inherited the mark, with their command lines."""
    found = {}
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if f"MARK={mark}\0".encode() in (folder / "environ").read_bytes():
                found[int(folder.name)] = (folder / "cmdline").read_bytes()
    return found


def is_running(pid):
    with suppress(OSError):
        threads = Path(f"/proc/{pid}/task").glob("*/stat")
        return any(each.read_text().rpartition(") ")[2][0] == "R" for each in threads)
    return False


@contextmanager
def spinning(folder):
    """Gives l0sim's process and its worker's id, once that is inside an endless kernel."""

    def busy_worker():
        for pid, command in marked_processes(folder).items():
            with suppress(OSError):
                has_usm = "memfd:usm" in Path(f"/proc/{pid}/maps").read_text()
                if b"kernel worker" in command and has_usm and is_running(pid):
                    return pid
        return None

    command = [*L0SIM, "exec", "--json", folder / "report.json", mishaps(), "spin"]
    shell = os.environ | {"MARK": str(folder)}
    with subprocess.Popen(command, env=shell, stdout=subprocess.PIPE, text=True) as l0sim:
        try:
            assert l0sim.stdout.readline() == "spinning\n"
            yield l0sim, eventually(busy_worker)
            eventually(lambda: not marked_processes(folder))
        finally:
            for pid in marked_processes(folder):
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize("story", ["null", "freed", "assert", "spin"])
def test_a_correct_twin_is_clean(execute, story):
    run = execute(mishaps(), story, "right")
    assert (run.status, run.out.split()[-1], run.report["verdict"]) == (0, "done", "clean")


@pytest.mark.parametrize(
    ("story", "adapter", "problem"),
    [
        ("null", "v1", "used a null pointer"),
        ("null", "v2", "used a null pointer"),
        ("pageable", "v1", "touched memory that is no USM"),
        ("overrun", "v1", "touched memory that is not allocated, after device_mem["),
        ("freed", "v2", "which is freed"),
    ],
)
def test_a_wild_pointer_loses_the_device(execute, story, adapter, problem):
    run = execute("--skip-check=blocks", adapter_option(adapter), mishaps(), story)
    (fault,) = errors(run.report)
    assert (run.status, fault["rule"]) == (1, "KERNEL-FAULT")
    assert fault["message"].startswith("the kernel app::Store<7> ")
    assert problem in fault["message"]
    assert "DEVICE_LOST" in run.out


@pytest.mark.parametrize("options", [(), ("-O0",)])
def test_a_fault_is_at_the_line_of_the_launch_and_not_in_a_header(execute, options):
    (fault,) = errors(execute(mishaps(*options), "null").report)
    assert fault["source"] == {"file": "mishaps.cpp", "line": line_of("app::Store<7>")}
    assert fault["blame"] == "program"


def test_a_failed_assertion_is_printed_and_aborts_the_program(execute):
    run = execute(mishaps(), "assert")
    (failure,) = errors(run.report)
    assert (run.status, failure["rule"]) == (128 + signal.SIGABRT, "KERNEL-ASSERT")
    assert failure["message"] == "the kernel app::Check failed an assertion"
    assert f"mishaps.cpp:{line_of('assert(!wrong')}" in failure["details"][0]
    assert run.err.count("global id: [2,0,0]") == 2


def test_an_endless_kernel_is_ended_at_its_limit(execute, tmp_path):
    run = execute("--kernel-timeout=0.5", mishaps(), "spin", env=os.environ | {"MARK": tmp_path})
    (timeout,) = errors(run.report)
    assert (run.status, timeout["rule"]) == (1, "KERNEL-TIMEOUT")
    assert timeout["message"] == "the kernel app::Spin did not end within 0.5 s of real time"
    assert "DEVICE_LOST" in run.out
    assert not marked_processes(tmp_path)


def test_a_dead_worker_loses_the_device(tmp_path):
    with spinning(tmp_path) as (l0sim, worker):
        os.kill(worker, signal.SIGKILL)
        assert "DEVICE_LOST" in l0sim.stdout.read()
        assert l0sim.wait() == 1
    (crash,) = errors(json.loads((tmp_path / "report.json").read_text()))
    assert crash["rule"] == "KERNEL-CRASHED"
    assert crash["message"] == "the kernel app::Spin lost its worker process, to SIGKILL"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_ending_l0sim_inside_a_kernel_leaves_no_process(tmp_path, how):
    with spinning(tmp_path) as (l0sim, _):
        l0sim.send_signal(how)
        assert l0sim.wait() in (-how, 128 + how)
    assert (tmp_path / "report.json").exists() == (how == signal.SIGTERM)


def test_a_fault_costs_only_its_own_process_the_device(execute):
    run = execute("sh", "-c", '"$0" null; "$0" null right', mishaps())
    assert [each["rule"] for each in errors(run.report)] == ["KERNEL-FAULT"]
    assert run.out.splitlines()[-1] == "done"


@pytest.mark.parametrize(("twin", "value"), [((), 0), (("right",), 7)])
def test_a_missing_wait_reads_stale_data_under_lazy(execute, twin, value):
    assert execute("--schedule=lazy", mishaps(), "early", *twin).out == f"read {value}\ndone\n"


def test_with_kernels_off_a_run_is_not_clean(execute):
    run = execute("--kernels=off", mishaps(), "early", "right")
    assert (run.status, run.out) == (0, "read 0\ndone\n")
    assert (run.report["verdict"], run.rules[0]) == ("inconclusive", "SIM-KERNEL-NOT-RUN")
    assert "switched off" in run.report["findings"][0]["details"][0]


def test_a_lambda_has_the_name_that_a_race_gives_it(execute):
    run = execute("--kernels=off", compiled(SOURCE.parent.parent / "programs/one_kernel.cpp"))
    assert run.report["findings"][0]["message"] == "the kernel (lambda 1 in main) was not run"


def test_explore_finds_a_kernel_that_faults(here):
    run = subprocess.run([*L0SIM, "explore", "--", mishaps(), "null"], capture_output=True)
    assert (run.returncode, b"KERNEL-FAULT" in run.stdout) == (1, True)
