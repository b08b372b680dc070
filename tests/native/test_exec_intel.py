"""`l0sim exec` on programs that use Intel's adapter, which is installed on first use."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from sycl_rig import python_with_dpnp

from l0lab import Setup, replay_log

HERE = Path(__file__).parent
BATCHED = "--env=UR_L0_USE_IMMEDIATE_COMMANDLISTS=0"


@pytest.fixture
def tell(execute):
    def tell(release, story, *options, rounds=1, **keywords):
        program = sys.executable, HERE / "ur_program.py", release.partition(":")[0]
        return execute(
            "--adapter", f"intel:{release}", *options, *program, story, str(rounds), **keywords
        )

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


@pytest.mark.parametrize("output", ["stdout", "file,own.log"])
def test_a_program_that_keeps_its_own_log_is_checked_all_the_same(tell, here, output):
    shell = {**os.environ, "UR_LOG_TRACING": f"level:info;output:{output}"}
    run = tell("2026.2.1:v1", "profiled", "--log", "saved.log", rounds=300, env=shell)
    assert (run.status, run.rules) == (1, ["ZE-GROWTH"])
    own = run.out or (here / "own.log").read_text()
    assert own == (here / "saved.log").read_text()
    assert own.count("<--- urEnqueueUSMFill") == 300


def test_a_runtime_that_sets_the_logs_variable_itself_is_checked_too(tell):
    """SYCL does that under SYCL_UR_TRACE=2."""
    setter = "import os, runpy, sys; os.environ['UR_LOG_TRACING'] = 'level:info;output:stdout'; "
    setter += "sys.argv = sys.argv[2:]; sys.path.insert(0, os.path.dirname(sys.argv[0])); "
    run = tell(
        "2026.2.1:v1", "leaking", sys.executable, "-c", f"{setter}runpy.run_path(sys.argv[0])"
    )
    assert ("UR-LEAK" in run.rules, "<--- urEnqueueUSMFill" in run.out) == (True, True)


@pytest.mark.parametrize("release", ["2025.0.0:v1", "2025.3.0:v1", "2026.2.1:v1"])
def test_a_layer_of_the_users_runs_beside_the_tracing_one(tell, release):
    """Without that layer, the null handle crashes the loader."""
    shell = {**os.environ, "UR_ENABLE_LAYERS": "UR_LAYER_PARAMETER_VALIDATION"}
    run = tell(release, "null_handle", env=shell)
    assert (run.out, run.report["ur_calls"]["urQueueCreate"]) == ("refused\n", 1)


def test_the_adapter_that_is_named_wins_over_the_shells_choice(tell):
    shell = {**os.environ, "UR_LOADER_USE_LEVEL_ZERO_V2": "0", "SYCL_UR_USE_LEVEL_ZERO_V2": "0"}
    assert (
        "zexCounterBasedEventCreate2" in tell("2026.2.1:v2", "steady", env=shell).report["ze_calls"]
    )


def test_a_wrapper_that_hides_the_ur_calls_leaves_no_verdict(tell):
    run = tell("2026.2.1:v1", "steady", "env", "-u", "UR_ENABLE_LAYERS")
    assert (run.status, run.report["verdict"]) == (0, "inconclusive")
    assert "UR calls were not seen" in run.err


@pytest.mark.parametrize("option", ["--log", "--timeline"])
def test_a_finding_outlives_an_output_that_cannot_be_written(tell, option):
    run = tell("2026.2.1:v1", "profiled", option, "/dev/full", rounds=300)
    assert (run.status, run.rules) == (1, ["ZE-GROWTH"])
    assert "cannot write /dev/full" in run.err


def test_the_saved_log_of_two_processes_replays_as_two(tell, here):
    tell(
        "2025.0.0", "steady", "--log", "saved.log", "sh", "-c", '"$@" & "$@"; wait', "sh", rounds=9
    )
    run = replay_log("saved.log", Setup(adapter="v1"))
    assert (run.findings, run.ur_calls["urEnqueueUSMFill"]) == ([], 18)
    assert "two processes" in run.notes[0]


@pytest.mark.parametrize(
    "release",
    ["2025.0.0:v1", "2025.2.2:v1", "2025.2.2:v2", "2025.3.0:v2", "2026.2.1:v1", "2026.2.1:v2"],
)
def test_a_log_shows_the_adapter_and_the_release_that_wrote_it(tell, here, release):
    tell(release, "holding", "--log", "saved.log", rounds=5)
    version, adapter = release.split(":")
    run = replay_log("saved.log")
    assert (run.adapter, f"{adapter}@{version}" in run.releases) == (adapter, True)


def test_the_recipe_keeps_the_log_of_a_program_that_is_killed(here):
    """This is UR's own logger, on the driver but with no `exec` to read it."""
    code = (
        "import os, sys; from l0sim import Machine; from adapter import open_adapter; "
        "from l0lab.replay.reading import RECIPE; "
        "env = dict(each.replace('\"', '').split('=', 1) for each in RECIPE.split()); "
        "ur = open_adapter(Machine(), 'intel:2026.2.1', env=env); "
        "ur.context_create(ur.device_get()); os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", code])
    assert replay_log("app.log").ur_calls["urContextCreate"] == 1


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


@pytest.mark.parametrize(
    ("story", "rules"), [("callback", []), ("stale_callback", ["UR-USE-AFTER-RELEASE"])]
)
def test_a_callback_is_judged_alike_as_it_is_set_and_from_its_log(tell, here, story, rules):
    run = tell("2026.2.1:v1", story, "--log=saved.log")
    assert (run.rules, run.report["ur_calls"]["urEventSetCallback"]) == (rules, 1)
    replayed = replay_log(here / "saved.log", Setup(adapter="v1"))
    assert [error.rule for error in replayed.errors] == rules
    assert bool(replayed.findings) is bool(rules)


@pytest.mark.dpctl
@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_dpctl_lists_the_device_and_moves_the_right_bytes(execute, adapter):
    python = python_with_dpnp()
    choice = f"UR_LOADER_USE_LEVEL_ZERO_V2={int(adapter == 'v2')}"
    traced = execute("--env", choice, "--env=SYCL_UR_TRACE=2", python, HERE / "dpctl_program.py")
    assert (
        traced.out.count("<--- urEnqueueUSMFill") == traced.report["ur_calls"]["urEnqueueUSMFill"]
    )
    run = execute("--env", choice, python, HERE / "dpctl_program.py")
    device, platform, *results = run.out.splitlines()
    assert (device, results) == ("Intel(R) Data Center GPU Max 1100", ["True True"] * 2)
    assert platform.endswith("V2") == (adapter == "v2")
    assert (run.status, run.rules) == (0, [])
    assert run.report["ur_calls"]["urEnqueueUSMFill"] == 2
    assert "---> ur" not in run.err


def test_a_reusable_event_is_one_reference(tell):
    run = tell("2026.2.1:v2", "reusing", rounds=3)
    assert (run.status, run.rules) == (0, [])


@pytest.mark.parametrize(("rounds", "rules"), [(1, []), (2, ["UR-POOL-IN-USE"])])
def test_memory_is_freed_before_its_pool(tell, rounds, rules):
    assert tell("2026.2.1:v2", "pooling", rounds=rounds).rules[:1] == rules
