"""`l0sim exec` on programs that use Intel's adapter, which is installed on first use."""

import subprocess
import sys
from pathlib import Path

import pytest

from l0lab import replay_log
from l0sim.native import cached

HERE = Path(__file__).parent
BATCHED = "--env=UR_L0_USE_IMMEDIATE_COMMANDLISTS=0"


@pytest.fixture
def tell(execute):
    def tell(release, story, *options, rounds=1):
        program = sys.executable, HERE / "ur_program.py", release.partition(":")[0]
        return execute("--adapter", f"intel:{release}", *options, *program, story, str(rounds))

    return tell


@pytest.mark.parametrize(
    ("story", "kind", "peak"), [("profiled", "event", 4000), ("eventless", "event_pool", 16)]
)
def test_the_growth_defects_of_the_newest_release(tell, story, kind, peak):
    run = tell("2026.2.1:v1", story, rounds=4000)
    assert (run.status, run.rules, run.report["peak_live"][kind]) == (1, ["ZE-GROWTH"], peak)
    assert f"driver {kind.replace('_', ' ')}s keep growing" in run.err
    assert "(libur_adapter_level_zero.so" in run.err


@pytest.mark.parametrize("adapter", ["v1", "v2"])
@pytest.mark.parametrize("story", ["steady", "holding"])
def test_steady_use_and_holding_4000_events_are_no_growth(tell, adapter, story):
    run = tell(f"2026.2.1:{adapter}", story, rounds=4000)
    assert (run.status, run.rules) == (0, [])
    assert run.report["ur_calls"]["urEnqueueUSMFill"] == 4000
    assert (run.report["peak_live"]["event"] >= 4000) == (story == "holding")


def test_a_saved_log_replays_the_same_calls(tell, tmp_path):
    run = tell("2026.2.1:v1", "steady", "--log", tmp_path / "saved.log", rounds=5)
    replayed = replay_log(tmp_path / "saved.log")
    assert (replayed.ur_calls, replayed.findings) == (run.report["ur_calls"], [])


def test_growth_is_a_warning_where_the_program_keeps_its_own_log(tell, tmp_path):
    log = f"--env=UR_LOG_TRACING=level:info;output:file,{tmp_path / 'own.log'}"
    run = tell(
        "2026.2.1:v1", "profiled", log, "--env=UR_ENABLE_LAYERS=UR_LAYER_TRACING", rounds=300
    )
    assert (run.status, run.rules, run.report["ur_calls"]) == (0, ["ZE-GROWTH"], {})
    assert "UR calls were not seen" in run.err
    assert "urEnqueueUSMFill" in (tmp_path / "own.log").read_text()


@pytest.mark.parametrize("release", ["2025.0.0", "2025.2.2"])
def test_the_blocking_copy_that_returns_early(tell, release):
    run = tell(release, "blocking", BATCHED)
    assert (run.status, run.out, run.rules[0]) == (1, "stale\n", "UR-BLOCKING-RETURNED-EARLY")
    assert "urEnqueueUSMMemcpy(queue[0], blocking) returned before its copy had run" in run.err


def test_the_blocking_copy_after_its_fix(tell):
    run = tell("2025.3.0", "blocking", BATCHED)
    assert (run.status, run.out, run.rules) == (0, "fresh\n", [])


def test_the_calls_of_four_threads_are_told_apart(tell):
    run = tell("2026.2.1:v2", "threads", "--schedule=lazy", rounds=50)
    assert (run.status, run.out, run.rules) == (0, "[1, 2, 3, 4]\n", [])
    assert run.report["ur_calls"]["urEnqueueUSMMemcpy"] == 200


@pytest.mark.parametrize("keeps_its_lock", [False, True])
def test_v1_calls_work_done_that_another_thread_added_while_it_waited(tell, keeps_its_lock):
    choice = f"--env=UR_L0_QUEUE_SYNCHRONIZE_NON_BLOCKING={int(not keeps_its_lock)}"
    run = tell("2026.2.1:v1", "threads", choice, "--schedule=lazy", rounds=200)
    assert run.rules == [] if keeps_its_lock else "UR-WAIT-RETURNED-EARLY" in run.rules


@pytest.mark.parametrize(
    ("story", "rules"),
    [("polling", set()), ("stale", {"UR-USE-AFTER-RELEASE"}), ("leaking", {"UR-LEAK"})],
)
def test_what_the_program_does_with_an_event(tell, story, rules):
    run = tell("2026.2.1:v1", story, "--schedule=lazy")
    assert {rule for rule in run.rules if rule.startswith("UR-")} == rules
    assert run.status == len(rules)


@pytest.mark.dpctl
@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_dpctl_lists_the_device_and_moves_the_right_bytes(execute, adapter):
    def install(directory):
        subprocess.run([sys.executable, "-m", "venv", directory], check=True)
        pip = directory / "bin/python", "-m", "pip", "install", "-q", "--no-cache-dir"
        subprocess.run([*pip, "dpctl==0.22.1", "intel-sycl-rt==2026.2.1"], check=True)

    python = cached(f"tests/dpctl-{sys.implementation.cache_tag}", install) / "bin/python"
    choice = f"UR_LOADER_USE_LEVEL_ZERO_V2={int(adapter == 'v2')}"
    run = execute("--env", choice, python, HERE / "dpctl_program.py")
    device, platform, *results = run.out.splitlines()
    assert (device, results) == ("Intel(R) Data Center GPU Max 1100", ["True True"] * 2)
    assert platform.endswith("V2") == (adapter == "v2")
    assert (run.status, run.rules) == (0, ["UR-CONTEXT-KEPT"])
    assert run.report["ur_calls"]["urEnqueueUSMFill"] == 2
    assert "---> ur" not in run.err
