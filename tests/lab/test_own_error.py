"""A slip in l0sim's own code is no finding and no user's mistake, and theirs is not ours."""

import os
import subprocess
import sys

import pytest
from cli_rig import BLOCKING, EXAMPLE, ROOT, l0sim
from slip_rig import IN_A_DEFECT, MISSPELT, slipping

from adapter.pooling.upstream import KeyedFifo
from l0lab import InternalError, Setup, run_scenario
from l0lab.catalogue import find_entry
from l0lab.reports import text
from l0lab.search.reduction import Reduction
from l0sim import Host

LOG = ROOT / "tests/data/blocking-busy-2025.2.2.log.gz"
OWN = "Internal error: l0sim's own error, and no finding: "
PLANTING = "import slip_rig\nslip_rig.plant_for_good()\n"
COMMANDS = {
    "run": (("run", EXAMPLE, "--defect", BLOCKING), 1),
    "repro": (("repro", BLOCKING), 0),
    "replay": (("replay", LOG, "--defect", BLOCKING), 1),
    "releases": (("replay", LOG), 1),
    "explore": (("explore", EXAMPLE, "--defect", BLOCKING, "--no-shrink"), 1),
}


@pytest.fixture
def plant(monkeypatch, here):
    monkeypatch.setattr(sys, "path", list(sys.path))
    return lambda function, slip: monkeypatch.setattr(
        function, "__code__", slipping(function, slip)
    )


def python(*words):
    path = os.pathsep.join(map(str, (ROOT, ROOT / "tests")))
    environment = os.environ | {"PYTHONPATH": path}
    command = [sys.executable, "-m", *words]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_slip_in_a_defect_is_our_own_under_each_command(plant, command):
    words, status_without_it = COMMANDS[command]
    assert l0sim(*words).exit_code == status_without_it
    plant(IN_A_DEFECT, MISSPELT)
    result = l0sim(*words, "--json", "-")
    assert (result.exit_code, result.stdout) == (70, "")
    assert f"{OWN}AttributeError" in result.stderr
    assert "blocking_copy_left_in_batch.py" in result.stderr


@pytest.mark.parametrize("function", [IN_A_DEFECT, KeyedFifo.acquire, Host.read])
@pytest.mark.parametrize(
    "slip", [MISSPELT, "None.size", "wiats", "assert not args", "[][0]", "args + 1", "{}[0]"]
)
def test_any_kind_of_slip_is_our_own_on_any_floor(plant, function, slip):
    plant(function, slip)
    result = l0sim("run", EXAMPLE, "--defect", BLOCKING)
    assert (result.exit_code, result.stdout, OWN in result.stderr) == (70, "", True)


def test_so_is_one_outside_a_run(plant):
    plant(text.plural, MISSPELT)
    assert l0sim("run", EXAMPLE).exit_code == 70


def test_a_program_gets_an_exception_with_what_was_found_before_it(plant):
    plant(Host.read, MISSPELT)
    with pytest.raises(InternalError, match="sise") as caught:
        run_scenario(find_entry(BLOCKING).cases[0].scenario, Setup(defects=[BLOCKING]))
    assert isinstance(caught.value.__cause__, AttributeError)
    assert "UR-BLOCKING-RETURNED-EARLY" in caught.value.__notes__[0]


def test_a_search_still_reports_what_it_had_found(plant):
    plant(Reduction.reduce, MISSPELT)
    result = l0sim("explore", EXAMPLE, "--defect", BLOCKING)
    assert (result.exit_code, OWN in result.stderr) == (70, True)
    assert "error UR-BLOCKING-RETURNED-EARLY" in result.stdout


def test_a_worker_sends_it_back_with_its_traceback(here):
    (here / "app.py").write_text(PLANTING + EXAMPLE.read_text())
    run = python("l0lab", "explore", "app.py", "--defect", BLOCKING, "--jobs=2")
    assert (run.returncode, run.stdout, OWN in run.stderr) == (70, "", True)
    assert "blocking_copy_left_in_batch.py" in run.stderr


@pytest.mark.parametrize(
    ("top", "workers", "status"), [("", 0, 0), (PLANTING, 0, 70), (PLANTING, 1, 70)]
)
def test_under_pytest_it_is_not_the_error_that_a_regression_test_wants(here, top, workers, status):
    test = f"@pytest.mark.l0sim_regression({BLOCKING!r})\ndef test_copy(sim): scenario(sim)\n"
    (here / "test_mine.py").write_text(f"import pytest\n{top}{EXAMPLE.read_text()}\n{test}")
    run = python("pytest", "-q", f"-n{workers}", "test_mine.py")
    assert (run.returncode, "l0sim's own error" in run.stdout) == (status, bool(top))


@pytest.mark.parametrize(
    "mistake",
    [
        "queue.sise",
        "None.size",
        "sim.ur.queue_finish()",
        "sim.ur.queue_finish(queue, quickly=True)",
        "sim.ur.enqueue_usm_fill(queue, memory, 'text', 8); sim.ur.queue_finish(queue)",
        "sim.ur.enqueue_usm_fill(queue, memory, b'x', '8')",
        "sim.ur.enqueue_usm_memcpy(queue, memory + 4, memory, 8 / 2, blocking=True)",
        "sim.ze.event_host_reset(queue)",
        "sim.ze.command_list_create(sim.context, sim.device)",
        "sim.host.read(b'bytes', 4)",
        "sim.host.write(memory, 'text')",
        "sim.host.sleep(-1)",
        "sim.host.lock().release()",
        "sim.host.spawn(lambda missing: 0)",
        "sim.kernel(print)",
        "sim.usm('host', '8')",
    ],
)
def test_a_scenarios_mistake_stays_the_users(plant, here, mistake):
    start = "def scenario(sim):\n    queue, memory = sim.queue(), sim.usm('host', 8)\n"
    (here / "app.py").write_text(f"{start}    {mistake}\n")
    result = l0sim("run", "app.py")
    assert (result.exit_code, result.stderr[:7], OWN in result.stderr) == (2, "Error: ", False)


@pytest.mark.parametrize(
    ("name", "method", "message"),
    [
        ("misspelt", "def close(self): self.sorce", "misspelt.py:3: AttributeError"),
        ("short", "def release(self, event): pass", "Mine.release() "),
        ("wrong", "def close(self): self.source.destroy(None)", "wrong.py:3: AttributeError"),
        ("spoilt", "def keep(self, event): del self.source", "the pool spoilt:Mine broke v1"),
    ],
)
def test_a_pools_mistake_stays_the_users(plant, here, name, method, message):
    start = "from adapter.pooling.caches import KeyedLifo\nclass Mine(KeyedLifo):\n"
    (here / f"{name}.py").write_text(f"{start}    {method}\n")
    result = l0sim("run", EXAMPLE, "--pool", f"{name}:Mine")
    assert (result.exit_code, message in result.stderr) == (2, True)
