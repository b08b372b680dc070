"""What crosses between a run on Intel's binaries and the process that asked for it."""

import os
import signal
import subprocess
import sys
import traceback

import pytest
from attrs import evolve
from slip_rig import MISSPELT, slipping

from l0lab import InternalError, Setup, run_scenario
from l0lab.catalogue import find_entry
from l0lab.catalogue.idioms import repeat_fill
from l0lab.executors import open_executor
from l0lab.search.targets import find_target
from l0sim import ZE_FUNCTIONS, InputError

INTEL = Setup(adapter="intel:2026.2.1")


def one_fill(sim):
    repeat_fill(sim, sim.queue(), 1)


def batches(run):
    return "zeCommandQueueExecuteCommandLists" in run.ze_calls


def test_the_same_run_gives_the_same_report():
    case = find_entry("cross-device-proxy-breaks-in-order").cases[0]
    setup = case.setup | INTEL | Setup(schedule="random:3")
    first = run_scenario(case.scenario, setup)
    assert first.errors
    assert first.choices
    assert run_scenario(case.scenario, setup) == first


def test_the_adapter_reads_the_setups_variables_and_not_the_shells(monkeypatch):
    name = "UR_L0_USE_IMMEDIATE_COMMANDLISTS"
    assert batches(run_scenario(one_fill, INTEL | Setup(env={name: "0"})))
    assert name not in os.environ
    monkeypatch.setenv(name, "0")
    assert not batches(run_scenario(one_fill, INTEL))


def test_a_crash_keeps_all_that_came_before_it():
    def scenario(sim):
        sim.note("before")
        sim.expect(1, 2)
        find_entry("native-event-null-properties").cases[0].scenario(sim)

    run = run_scenario(scenario, INTEL)
    expectation, crash = run.findings
    assert (expectation.rule, crash.rule, run.notes) == (
        "SCENARIO-EXPECTATION",
        "UR-CRASH",
        ["before"],
    )
    assert "urEventCreateWithNativeHandle died of SIGSEGV" in crash.message
    assert crash.locations[0].startswith("native_event_null_properties.py:")
    assert (run.ur_calls["urEventCreateWithNativeHandle"], run.ze_calls["zeEventCreate"]) == (1, 1)


def test_a_crash_on_a_spawned_thread_is_a_finding_too():
    crash = find_entry("native-event-null-properties").cases[0].scenario
    run = run_scenario(lambda sim: sim.host.join(sim.host.spawn(crash, sim)), INTEL)
    (finding,) = run.findings
    assert finding.rule == "UR-CRASH"
    assert "urEventCreateWithNativeHandle died of SIGSEGV" in finding.message


def test_a_process_that_is_killed_gives_its_latest_checkpoint():
    def scenario(sim):
        sim.expect(1, 2)
        sim.ur.queue_flush(sim.queue())
        os.kill(os.getpid(), signal.SIGKILL)

    expectation, death = run_scenario(scenario, INTEL).findings
    assert (expectation.rule, death.rule) == ("SCENARIO-EXPECTATION", "UR-CRASH")
    assert death.message == "the process died of SIGKILL during or after urQueueFlush"
    assert death.locations == [f"test_child.py:{scenario.__code__.co_firstlineno + 2}"]


def test_an_exception_keeps_its_class_and_its_line():
    def scenario(sim):
        {}["missing"]

    with pytest.raises(KeyError, match="missing") as caught:
        run_scenario(scenario, INTEL)
    assert traceback.extract_tb(caught.tb)[-1].line == '{}["missing"]'


def test_a_slip_of_ours_under_the_binary_is_no_crash_of_its(monkeypatch):
    method = ZE_FUNCTIONS["zeMemAllocHost"].method
    monkeypatch.setattr(method, "__code__", slipping(method, MISSPELT))
    with pytest.raises(InternalError, match="sise") as caught:
        run_scenario(lambda sim: sim.usm("host", 8), INTEL)
    assert "in mem_alloc_host" in caught.value.trace


def test_an_exception_that_cannot_be_pickled_becomes_its_built_in_class():
    class Local(ValueError):
        pass

    def scenario(sim):
        raise Local("mine")

    with pytest.raises(ValueError, match="Local: mine"):
        run_scenario(scenario, INTEL)


def test_what_a_scenario_prints_arrives_once(capsys):
    print("parent", end=" ")
    run_scenario(lambda sim: print("child"), INTEL)
    assert capsys.readouterr().out == "parent child\n"


def test_a_scripts_mistake_names_its_line_on_the_command_line(tmp_path):
    script = tmp_path / "app.py"
    script.write_text("def scenario(sim):\n    sim.queue()\n    1 / 0\n")
    command = [sys.executable, "-m", "l0lab", "run", script, "--adapter", INTEL.adapter]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert "app.py:3: ZeroDivisionError" in result.stderr
    assert "Traceback" not in result.stderr


def test_workers_run_several_releases():
    target = find_target("blocking-copy-left-in-batch")
    setups = [Setup(adapter=f"intel:{release}") for release in ("2025.2.2", "2025.3.0") * 2]
    with open_executor(2) as executor:
        assert [bool(run.errors) for run in executor.map(target.run, setups)] == [True, False] * 2


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"adapter": "intel:2024.2.0"}, "unknown release"),
        ({"adapter": "intel"}, "is not intel:RELEASE"),
        ({"adapter": "intel:2025.0.4:v2"}, "has no v2"),
        ({"defects": ["event-cache-mixed-kinds"]}, "change the Python adapter"),
        ({"pool": "none"}, "change the Python adapter"),
        ({"env": {"A=B": "1"}}, "cannot be a variable"),
        ({"device": "nonsense"}, "nonsense"),
    ],
)
def test_a_bad_choice_is_refused(choices, message):
    with pytest.raises(InputError, match=message):
        run_scenario(one_fill, evolve(INTEL, **choices))
