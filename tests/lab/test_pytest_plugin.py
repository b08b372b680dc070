"""The plugin, as a project of its own sees it: one pytest run, whose outcomes are compared."""

import re
import subprocess
import sys

import pytest

PROJECT = """
import threading, pytest
from adapter import QueueFlag


def blocking_copy(sim):
    queue = sim.queue(QueueFlag.SUBMISSION_BATCHED)
    on_device, on_host = sim.usm("device", 64), sim.usm("host", 64)
    sim.ur.enqueue_usm_fill(queue, on_device, b"*", 64)
    sim.ur.enqueue_usm_memcpy(queue, on_host, on_device, 64, blocking=True)
    return sim.host.read(on_host, 64)


def leak(sim):
    sim.ur.enqueue_events_wait_with_barrier(sim.queue(), event=True)


@pytest.fixture
def queue(sim):
    queue = sim.ur.queue_create(sim.context, sim.device)
    yield queue
    sim.ur.queue_release(queue)


def test_clean(sim):
    assert blocking_copy(sim) == b"*" * 64


@pytest.mark.l0sim(defects=["blocking-copy-left-in-batch"])
def test_finding_alone(sim):
    blocking_copy(sim)


def test_leak(sim):
    leak(sim)


def test_hang(sim):
    lock = sim.host.lock()
    lock.acquire()
    lock.acquire()


@pytest.mark.l0sim(expect="UR-LEAK")
def test_expected(sim):
    leak(sim)


@pytest.mark.l0sim(expect="UR-LEAK")
def test_expected_in_vain(sim):
    blocking_copy(sim)


@pytest.mark.l0sim(expect="UR-CONTEXT-KEPT")
def test_a_warning_excuses_no_error(sim):
    sim.ur.context_create(sim.devices)
    leak(sim)


@pytest.mark.l0sim(adapter=["v1", "v2"], schedule=["lazy", "eager"], device="pvc:2")
def test_matrix(sim, request):
    assert request.node.name.startswith(f"test_matrix[{sim.ur.adapter}-")
    assert len(sim.devices) == 2


@pytest.mark.l0sim_regression("blocking-copy-left-in-batch", expect="UR-BLOCKING-RETURNED-EARLY")
def test_regression(sim):
    assert blocking_copy(sim) == b"*" * 64


@pytest.mark.l0sim_regression("blocking-copy-left-in-batch")
def test_regression_that_misses(sim):
    sim.queue()


def test_with_a_fixture(sim, queue):
    sim.ur.queue_finish(queue)


def test_leak_with_a_fixture(sim, queue):
    leak(sim)


@pytest.mark.l0sim_regression("blocking-copy-left-in-batch")
def test_forgot_sim():
    blocking_copy(None)


@pytest.mark.l0sim_regression("blocking-copy-left-in-batch")
@pytest.mark.l0sim(adapter=["v1", "v2"])
def test_both(sim):
    blocking_copy(sim)


def test_plain_thread(sim):
    def check():
        assert False

    threading.Thread(target=check).start()


@pytest.mark.l0sim(adapter="v2")
@pytest.mark.l0sim_regression("blocking-copy-left-in-batch")
def test_on_another_adapter(sim):
    pass


def test_fails_in_a_plain_thread(sim):
    threading.Thread(target=pytest.fail).start()


def test_returns_a_generator(sim):
    return (sim.queue() for _ in "a")


def test_finding_then_skip(sim):
    sim.expect(1, 2)
    pytest.skip()


def test_asks_late(request):
    leak(request.getfixturevalue("sim"))


@pytest.mark.l0sim(adapter="v3")
def test_unknown_adapter(sim):
    sim.queue()
"""


def run_pytest(folder, *options):
    command = [sys.executable, "-m", "pytest", "-rA", "-p", "no:cacheprovider", *options]
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    verdicts = re.findall(r"^(PASSED|FAILED|ERROR) \S+::test_(\S+)", output, re.MULTILINE)
    return {name: verdict for verdict, name in verdicts}, output


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    (folder / "test_mine.py").write_text(PROJECT)
    return folder


def test_outcomes(project):
    outcomes, output = run_pytest(project)
    assert outcomes == {
        "clean": "PASSED",
        "finding_alone": "FAILED",
        "leak": "FAILED",
        "hang": "FAILED",
        "expected": "PASSED",
        "expected_in_vain": "FAILED",
        "a_warning_excuses_no_error": "FAILED",
        **{f"matrix[{a}-{s}]": "PASSED" for a in ("v1", "v2") for s in ("lazy", "eager")},
        "regression[before]": "PASSED",
        "regression[after]": "PASSED",
        "regression_that_misses[before]": "FAILED",
        "regression_that_misses[after]": "PASSED",
        "with_a_fixture": "PASSED",
        "leak_with_a_fixture": "ERROR",
        "forgot_sim": "ERROR",
        **{f"both[{variant}]": "PASSED" for variant in ("v1-before", "v1-after", "v2-after")},
        "plain_thread": "FAILED",
        "on_another_adapter[before]": "FAILED",
        "on_another_adapter[after]": "PASSED",
        "fails_in_a_plain_thread": "FAILED",
        "returns_a_generator": "FAILED",
        "finding_then_skip": "FAILED",
        "asks_late": "ERROR",
        "unknown_adapter": "ERROR",
    }
    assert "returned before its copy had run      test_mine.py:10" in output
    assert "error HOST-DEADLOCK" in output
    assert "expected UR-LEAK, which did not come" in output
    assert "unknown adapter 'v3'" in output


def test_options_multiply_the_tests_that_leave_the_choice_open(project):
    options = "--l0sim-adapter=v1", "--l0sim-adapter=v2", "--l0sim-schedules=2"
    outcomes, _ = run_pytest(project, *options, "-k", "test_clean or test_matrix")
    schedules = "timed", "random:0", "random:1"
    clean = {f"clean[{adapter}-{schedule}]" for adapter in ("v1", "v2") for schedule in schedules}
    assert {name for name in outcomes if name.startswith("clean")} == clean
    assert len(outcomes) == len(clean) + 4
    assert set(outcomes.values()) == {"PASSED"}


def test_a_misspelt_rule_is_refused(tmp_path):
    test = "import pytest\n@pytest.mark.l0sim(expect='UR-LEEK')\ndef test_it(sim): pass\n"
    (tmp_path / "test_mine.py").write_text(test)
    assert "Did you mean UR-LEAK?" in run_pytest(tmp_path)[1]


def test_the_plugin_needs_nothing_that_pluggy_1_0_or_pytest_6_lacks():
    """Every pytest run in the environment loads it. Those lack new-style hook wrappers."""
    old = "import pytest; del pytest.hookimpl, pytest.StashKey, pytest.Parser, pytest.Config"
    check = "import sys, l0lab.pytest_plugin; assert 'l0sim' not in sys.modules"
    subprocess.run([sys.executable, "-c", f"{old}; {check}"], check=True)


def test_a_known_finding_that_ends_a_test_is_a_warning(tmp_path):
    known = 'format = 1\n[[suppress]]\nrule = "HOST-DEADLOCK"\nreason = "known"\n'
    body = "(lock := sim.host.lock()).acquire(); lock.acquire(); assert False"
    test = f"import pytest\n@pytest.mark.l0sim(suppress='known.toml')\ndef test_it(sim): {body}\n"
    (tmp_path / "known.toml").write_text(known)
    (tmp_path / "test_mine.py").write_text(test)
    outcomes, output = run_pytest(tmp_path)
    assert (outcomes, "The run ended early" in output) == ({"it": "PASSED"}, True)
