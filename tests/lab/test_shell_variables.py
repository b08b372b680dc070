"""The command line takes the adapter's variables from the shell. The Python API never does."""

import re

import pytest
from cli_rig import BLOCKING, EXAMPLE, l0sim, report
from log_rig import EXAMPLE_LOG

from l0lab import Setup, replay_log
from l0lab.programs.source import with_setup
from l0lab.running.again import again

IN_ORDER = "UR_L0_USE_DRIVER_INORDER_LISTS"
REPLAY = "replay", EXAMPLE_LOG, "--defect", "event-cache-mixed-kinds"


def test_a_variable_applies_and_is_reported(monkeypatch):
    assert report(*REPLAY)[0] == 0
    monkeypatch.setenv(IN_ORDER, "1")
    status, run = report(*REPLAY)
    assert (status, run["env"]) == (1, {IN_ORDER: "1"})
    assert re.search(f"again: .* --env {IN_ORDER}=1", l0sim(*REPLAY).stdout)
    assert report(*REPLAY, "--env", f"{IN_ORDER}=0")[0] == 0
    assert replay_log(EXAMPLE_LOG, Setup(defects=REPLAY[-1])).errors == []


@pytest.mark.parametrize(
    "words",
    [("run", EXAMPLE, "--defect"), ("explore", EXAMPLE, "--schedules=2", "--defect"), ("repro",)],
)
def test_each_command_takes_it(words, monkeypatch, here):
    before = l0sim(*words, BLOCKING).exit_code
    monkeypatch.setenv("UR_L0_SERIALIZE", "2")
    assert l0sim(*words, BLOCKING).exit_code == 1 - before


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("UR_L0_USE_IMMEDIATE_COMMANDLIST", "UR_L0_USE_IMMEDIATE_COMMANDLISTS"),
        ("UR_LO_BATCH_SIZE", "UR_L0_BATCH_SIZE"),
        ("ur_l0_batch_size", "UR_L0_BATCH_SIZE"),
        ("UR_L0_SOMETHING_ELSE", ""),
    ],
)
def test_a_near_miss_draws_a_warning(name, meant, monkeypatch):
    monkeypatch.setenv(name, "1")
    result = l0sim("run", EXAMPLE)
    assert (result.exit_code, f"reads {name}" in result.stderr) == (0, True)
    assert meant in result.stderr


@pytest.mark.parametrize(
    "name",
    [
        "BATCH_SIZE",
        "ZE_AFFINITY_MASK",
        "SYCL_CACHE_DIR",
        "UR_L0_DEBUG",
        "UR_LOG_OPENCL",
        "ZE_DEBUG",
    ],
)
def test_other_names_are_left_alone(name, monkeypatch):
    monkeypatch.setenv(name, "1")
    result = l0sim("run", EXAMPLE, "--json", "-")
    assert (result.stderr, '"env": {}' in result.stdout) == ("", True)


def test_a_real_variable_that_is_not_modelled_is_said_to_be_unchecked(monkeypatch):
    monkeypatch.setenv("UR_L0_USM_RESIDENT", "0x1")
    assert "UR_L0_USM_RESIDENT" in report("run", EXAMPLE)[1]["not_checked"][-1]


def test_only_the_runtimes_variables_are_shown_with_their_values():
    setup = Setup(env={"MY_TOKEN": "hunter2", "SYCL_API_KEY": "hunter2", IN_ORDER: "1"})
    line, script = again(["run", "app.py"], setup), with_setup("pass\n", setup)
    assert '--env MY_TOKEN="$MY_TOKEN"' in line
    assert [("hunter2" in text, IN_ORDER in text) for text in (line, script)] == [(False, True)] * 2
