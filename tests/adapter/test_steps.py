"""A defect's replacement is checked against its step, and a slip in one is never a finding."""

import subprocess
import sys
from pathlib import Path

import pytest

import adapter.defects
from adapter import QueueFlag
from adapter.defects import defect_names, find_defect
from adapter.defects.defect import Defect
from adapter.steps import steps_of
from adapter.v1.batching import batch_stays_open
from l0lab import Setup, run_scenario
from l0lab.errors import InternalError
from l0sim import InputError

ROOT = Path(__file__).parents[2]
IN_V1 = """
from adapter.defects.defect import Defect
from adapter.v1.batching import Batch, batch_stays_open

def stays_open(batch: Batch, length: int, blocking: bool) -> bool:
    return length < batch.size

DEFECT = Defect("mine", ["v1"], [batch_stays_open.replaced_by(stays_open)])
"""
ABOVE_UR = """
from adapter.defects.defect import Defect
from adapter.sycl.capture import CachedFlag, default_capture_state

DEFECT = Defect("mine", ["v2"], [default_capture_state.replaced_by(CachedFlag)])
"""
MISSPELT = IN_V1.replace("batch.size", "batch.sise")
MYPY_SAYS = {
    "correct": (IN_V1, None),
    "misspelt": (MISSPELT, "attr-defined"),
    "misspelt_in_a_lambda": (
        IN_V1.replace("(stays_open)", "(lambda b, n, w: b.sise)"),
        "attr-defined",
    ),
    "too_few_arguments": (IN_V1.replace(", blocking: bool", ""), "arg-type"),
    "wrong_argument": (IN_V1.replace("blocking: bool", "blocking: str"), "arg-type"),
    "unknown_adapter": (IN_V1.replace('["v1"]', '["v3"]'), "list-item"),
    "correct_above_ur": (ABOVE_UR, None),
    "wrong_result_above_ur": (ABOVE_UR.replace("(CachedFlag)", "(str)"), "arg-type"),
}


def test_mypy_checks_a_replacement_against_its_step(tmp_path):
    for name, (source, _) in MYPY_SAYS.items():
        (tmp_path / f"{name}.py").write_text(source)
    command = [sys.executable, "-m", "mypy", *tmp_path.iterdir()]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    for name, (_, code) in MYPY_SAYS.items():
        errors = [line for line in said.splitlines() if f"/{name}.py:" in line]
        assert any(f"[{code}]" in line for line in errors) if code else not errors, said


@pytest.fixture
def run_with(tmp_path, monkeypatch):
    """Run a few batched commands under the defect of that source."""

    def run(source):
        (tmp_path / "mine.py").write_text(source)
        return run_scenario(fills_in_a_batch, Setup(defects=["mine"]))

    monkeypatch.setattr(adapter.defects, "__path__", [str(tmp_path)])
    defect_names.cache_clear()
    yield run
    defect_names.cache_clear()
    sys.modules.pop("adapter.defects.mine", None)


def fills_in_a_batch(sim):
    queue, memory = sim.queue(QueueFlag.SUBMISSION_BATCHED), sim.usm("shared", 8)
    for _ in range(3):
        sim.ur.enqueue_usm_fill(queue, memory, b"*", 8)
    sim.ur.queue_finish(queue)


def test_a_sound_replacement_runs(run_with):
    assert run_with(IN_V1).findings == []


@pytest.mark.parametrize(
    "source", [MISSPELT, IN_V1.replace("batch.size", "batch.open.ze")], ids=["name", "none"]
)
def test_a_slip_in_a_replacement_is_no_crash_of_the_adapter(run_with, source):
    with pytest.raises(InternalError, match="AttributeError"):
        run_with(source)


@pytest.mark.parametrize("name", ["v1", "v2"])
def test_the_steps_can_be_listed(name):
    steps = steps_of(name)
    assert len({step.name for step in steps}) == len(steps)
    assert [step for step in steps if not step.correct.__doc__] == []
    defects = [defect for defect in map(find_defect, defect_names()) if name in defect.adapters]
    assert {step for defect in defects for step, _ in defect.replacements} < set(steps)


def test_a_step_of_the_other_adapter_is_refused():
    replacements = [batch_stays_open.replaced_by(batch_stays_open.correct)]
    defect = Defect("mine", ["v1", "v2"], replacements)
    assert defect.replacements_in("v1") == replacements
    with pytest.raises(InputError, match="batch_stays_open, which is no step of v2"):
        defect.replacements_in("v2")
