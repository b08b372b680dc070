"""`l0sim exec` on Level Zero programs in C."""

import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from c_rig import built
from cli_rig import l0sim
from reproducer_rig import real_loader
from slip_rig import MISSPELT, slipping

from l0sim import ZE_FUNCTIONS

SOURCE = Path(__file__).with_name("stories.c")


@pytest.fixture(scope="module")
def stories():
    return built("stories.c")


@pytest.mark.parametrize("schedule", ["timed", "eager", "lazy", "random:1"])
def test_four_threads_copy_fill_and_use_barriers_on_two_devices(execute, stories, schedule):
    run = execute("--device", "pvc:2", "--schedule", schedule, "--", stories, "threads")
    assert (run.status, run.rules) == (0, [])
    assert run.out == "4 threads on 2 devices got the right bytes\n"
    assert run.report["ze_calls"]["zeCommandListAppendBarrier"] == 4 * 50 * 3
    assert f"Level Zero on pvc:2, {schedule} schedule: clean" in run.err


@pytest.mark.loader
@pytest.mark.parametrize("release", ["1.24.3", "1.33.1"])
def test_behind_the_real_loader(execute, stories, release):
    """The older one calls its own table getters by name, so no preloaded one may have those."""
    loader = os.environ.get("L0SIM_TEST_LOADER") or real_loader(release)
    layer = "--env=ZE_ENABLE_VALIDATION_LAYER=1", "--env=ZEL_ENABLE_BASIC_LEAK_CHECKER=1"
    run = execute("--loader", loader, *layer, stories, "threads")
    assert (run.status, run.rules) == (0, [])
    assert "got the right bytes" in run.out
    assert "balance of create" in run.err, "Intel's own layer saw the calls too"


@pytest.mark.parametrize(
    ("story", "rule", "status"),
    [
        ("free", "ZE-MEM-FREE-IN-USE", 1),
        ("leak", "ZE-LEAK", 1),
        ("touch", "PROGRAM-CRASHED", 128 + signal.SIGSEGV),
        ("alone", "ZE-EVENT-NEVER-SIGNALLED", 1),
    ],
)
def test_a_mistake_and_its_correct_twin(execute, stories, story, rule, status):
    wrong = execute(stories, story)
    assert (wrong.status, set(wrong.rules)) == (status, {rule})
    assert f"error {rule}" in wrong.err
    right = execute(stories, story, "right")
    assert (right.status, right.rules) == (0, [])


def test_a_known_finding_is_suppressed_and_a_timeline_written(execute, stories, tmp_path):
    known, timeline = tmp_path / "known.toml", tmp_path / "timeline.json"
    known.write_text('format = 1\n[[suppress]]\nrule = "ZE-LEAK"\nreason = "known"\n')
    run = execute("--suppress", known, "--timeline", timeline, stories, "leak")
    assert (run.status, run.rules) == (0, [])
    assert run.report["suppressed"]
    assert "zeContextCreate" in timeline.read_text()


def test_a_slip_of_ours_is_not_the_programs_failure(stories, monkeypatch):
    method = ZE_FUNCTIONS["zeContextCreate"].method
    monkeypatch.setattr(method, "__code__", slipping(method, MISSPELT))
    result = l0sim("exec", stories, "leak")
    assert (result.exit_code, "l0sim's own error" in result.stderr) == (70, True)


def test_a_finding_has_the_backtrace_of_its_call_and_repeats_exactly(execute, stories):
    line = 1 + SOURCE.read_text().partition("/* at fault */")[0].count("\n")
    run = execute(stories, "free")
    (finding,) = run.report["findings"]
    assert finding["locations"] == [f"stories.c:{line}"]
    source, innermost = {"file": "stories.c", "line": line}, finding["stack"][0]
    assert (finding["source"], finding["blame"]) == (source, "program")
    assert (innermost["function"], innermost["source"]) == ("free_early", source)
    assert not any("free_early" in sentence for sentence in finding["details"])
    assert f"  #0 free_early (stories.c:{line})" in run.err
    assert execute(stories, "free").err == run.err


@pytest.mark.parametrize("how", ["wait", "poll", "timeout"])
def test_a_thread_outside_the_driver_has_time_to_signal(execute, stories, how):
    run = execute(stories, how, "right")
    assert (run.status, run.rules) == (0, [])


@pytest.mark.parametrize("how", ["wait", "poll"])
def test_the_grace_period_ends(execute, stories, how):
    run = execute("--grace", "0.2", stories, how)
    assert (run.status, run.rules) == (1, ["ZE-EVENT-NEVER-SIGNALLED"])
    assert "no difference in 0.2 s" in run.err


@pytest.mark.parametrize("how", ["compute", "compute-and-poll", "nap"])
def test_a_thread_that_computes_or_sleeps_outlasts_the_grace_period(execute, stories, how):
    run = execute("--grace", "0.2", stories, how, "right")
    assert (run.status, run.rules) == (0, [])


def test_polling_is_a_hang_only_in_a_loop_that_has_no_way_out(execute, stories):
    bounded = execute("--grace", "0.2", stories, "count", "right")
    assert (bounded.rules, bounded.report["ze_calls"]["zeEventQueryStatus"]) == ([], 200_000)
    assert execute("--grace", "0.2", stories, "count").rules == ["ZE-EVENT-NEVER-SIGNALLED"]


@pytest.mark.parametrize("story", ["crowd-of-threads", "crowd-of-processes"])
def test_two_thousand_callers_at_once_under_the_usual_limit_of_files(execute, stories, story):
    limits = 1024, resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    run = execute(
        stories, story, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    )
    assert (run.status, run.report["verdict"]) == (0, "clean")
    assert run.report["peak_live"]["allocation"] == 2000


@pytest.mark.parametrize(
    ("story", "fate"), [("abort", "crashed"), ("fail", "exited with status 3")]
)
def test_a_wrapper_does_not_turn_a_crash_into_leaks(execute, stories, story, fate):
    run = execute("sh", "-c", f'"$0" {story}; true', stories)
    assert (run.status, run.rules, run.report["verdict"]) == (0, [], "inconclusive")
    assert fate in run.report["inconclusive"][0]
    beside_a_leak = execute("sh", "-c", f'"$0" {story}; "$0" leak', stories)
    assert [found["count"] for found in beside_a_leak.report["findings"]] == [4]


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["true"], 0, "does not use a GPU"),
        (["--require-verdict", "true"], 1, "does not use a GPU"),
        (["--require-verdict", "sh", "-c", "exit 7"], 7, "failed before"),
        (["--env", "ONEAPI_DEVICE_SELECTOR=opencl:cpu", "true"], 0, "leaves out Level Zero"),
    ],
)
def test_a_program_that_never_reaches_the_driver(execute, words, status, cause):
    run = execute(*words)
    assert run.err.startswith("could not judge: The program made no Level Zero call")
    assert (run.status, cause in run.report["inconclusive"][0]) == (status, True)
    assert "clean" not in run.err


def test_the_report_has_the_adapters_variables_and_no_secret(execute, stories):
    shell = {**os.environ, "UR_L0_BATCH_SIZE": "2", "OTHER": "hunter2"}
    given = "--env=MY_TOKEN=hunter2", "--env=UR_L0_BATCHSIZE=3"
    run = execute(*given, "sh", "-c", 'echo $MY_TOKEN; "$0" leak', stories, env=shell)
    assert (run.out, "hunter2" in run.err + json.dumps(run.report)) == ("hunter2\n", False)
    assert run.report["env"]["UR_L0_BATCH_SIZE"] == "2"
    assert "again: l0sim exec --env UR_L0_BATCH_SIZE=2" in run.err
    assert "Did you mean UR_L0_BATCH_SIZE?" in run.err


@pytest.mark.parametrize("options", [[], ["--keep-going"], ["--jobs=2"]])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_a_search_and_is_no_bug(stories, options, number):
    program = "--", "sh", "-c", '"$0" sampler >&2; exec sleep 60', stories
    command = [sys.executable, "-m", "l0lab", "explore", "--json", "-", *options, *program]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, process_group=0, **pipes) as run:
        assert run.stderr.readline() == b"78000003\n"
        os.killpg(run.pid, number)
        out, err = run.communicate(timeout=50)
    report = json.loads(out)
    assert (run.returncode, report["failure"], report["interrupted"]) == (128 + number, None, True)
    assert b"Traceback" not in err


def test_the_program_does_not_outlive_l0sim():
    command = [sys.executable, "-m", "l0lab", "exec", "--", "sh", "-c", "echo; exec sleep 600"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        assert run.stdout.readline() == b"\n"
        run.kill()
        assert run.communicate(timeout=50)[0] == b""


@pytest.mark.parametrize(("parent_has_ended", "said"), [(False, b"alive\n"), (True, b"")])
def test_a_child_ends_if_its_parent_did_before_they_were_tied(parent_has_ended, said):
    script = f"""
import os, time
from l0sim.native import end_with_parent
parent = os.getpid()
if os.fork():
    {parent_has_ended} or os.wait()
    os._exit(0)
while {parent_has_ended} and os.getppid() == parent:
    time.sleep(0.01)
end_with_parent(parent)
print("alive")
"""
    assert subprocess.check_output([sys.executable, "-c", script], timeout=50) == said


def test_a_host_function_runs_while_the_program_only_watches_memory(execute, stories):
    run = execute("--schedule", "lazy", stories, "host-function", "right")
    assert (run.status, run.rules) == (0, [])
    run = execute(stories, "host-function")
    assert (run.status, run.rules) == (1, ["HOST-FUNCTION-STUCK"])


def test_a_function_that_we_lack_is_named(execute, stories):
    run = execute(stories, "sampler")
    assert (run.status, run.out, run.rules) == (0, "78000003\n", ["SIM-UNSUPPORTED"])
    assert "zeSamplerDestroy is not modelled" in run.err


def test_streams_environment_status_and_several_processes(execute, stories):
    script = 'cat; echo $OURS $GIVEN; echo oops >&2; "$0" threads & "$0" threads; wait; exit 7'
    ours = {**os.environ, "OURS": "a"}
    run = execute("--env", "GIVEN=b", "sh", "-c", script, stories, input="in\n", env=ours)
    assert (run.status, run.rules, run.report["status"]) == (7, [], 7)
    assert run.out == "in\na b\n" + "4 threads on 1 devices got the right bytes\n" * 2
    assert run.err.startswith("oops\n")


def test_a_report_survives_termination_and_has_standard_output_to_itself(stories):
    script = '"$0" sampler; exec sleep 60'
    command = [sys.executable, "-m", "l0lab", "exec", "--json", "-", "sh", "-c", script, stories]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stderr.readline() == b"78000003\n"
        run.terminate()
        report = json.loads(run.communicate()[0])
    assert run.returncode == 128 + signal.SIGTERM
    assert report["ze_calls"]["zeSamplerDestroy"] == 1


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ([], "Missing argument"),
        (["no-such-program"], "cannot run 'no-such-program'"),
        (["--adapter", "v1", "true"], "not the Python adapter v1"),
        (["--defect", "x", "true"], "exec does not use"),
        (["--device", "nope", "true"], "nope"),
        (["--loader", "/", "true"], "--loader takes"),
        (["--env", "=x", "true"], "--env"),
    ],
)
def test_bad_input(execute, words, problem):
    run = execute(*words)
    assert run.status == 2
    assert problem in run.err
