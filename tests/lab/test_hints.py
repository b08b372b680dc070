"""The mistakes that people make with the command line, and the message that each gets."""

import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import adapter.defects
from adapter.defects import defect_names
from adapter.defects.defect import Defect
from adapter.v1.batching import batch_stays_open
from l0lab.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
SCRIPT, LOG = EXAMPLES / "blocking_copy.py", EXAMPLES / "mixed-kinds-2025.0.3.log"
FORGETFUL = """
from adapter import PoolStrategy
class Mine(PoolStrategy):
    def acquire(self, key, queue): self.source.create(key)
    def release(self, event, queue, internal): self.source.destroy(event)
    def close(self): pass
"""


def refusal(*words):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 2
    return result.stderr


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (("run", LOG), "l0sim replay"),
        (("replay", SCRIPT), "`l0sim run` takes a scenario"),
        (("explore", sys.executable), "after `--`"),
        (("run", SCRIPT, "--adapter=v1@2025.2"), "Did you mean 2025.2.2?"),
        (("run", SCRIPT, "--adapter=intel@2026.2.1"), "intel:RELEASE"),
    ],
)
def test_the_wrong_kind_of_argument(words, hint):
    assert hint in refusal(*words)


def test_a_program_given_as_a_scenario(folder):
    (folder / "app.py").write_text("\nimport no_such_runtime\n")
    message = refusal("run", "app.py")
    assert ("app.py:2: ModuleNotFoundError" in message, "`l0sim exec`" in message) == (True, True)


def test_a_strategy_that_returns_nothing(folder):
    (folder / "forgetful.py").write_text(FORGETFUL)
    assert "Mine.acquire returned None" in refusal("run", SCRIPT, "--pool=forgetful.py:Mine")


def test_a_misspelt_rule_in_a_suppression(folder):
    (folder / "known.toml").write_text('format=1\n[[suppress]]\nrule="ZE-MEM-RAEC"\nreason="x"\n')
    assert "Did you mean ZE-MEM-RACE?" in refusal("run", SCRIPT, "--suppress=known.toml")


@pytest.mark.parametrize(
    ("name", "source", "message"),
    [
        ("a-typo", "batch_stays_opne.replaced_by(len)", "Did you mean batch_stays_open?"),
        ("no-defect", None, "must define DEFECT"),
    ],
)
def test_a_mistake_in_a_new_defect(folder, monkeypatch, request, name, source, message):
    definition = f"DEFECT = Defect({name!r}, ['v1'], [batching.{source}])\n" if source else ""
    module = folder / f"{name.replace('-', '_')}.py"
    imports = "from adapter.defects.defect import Defect\nfrom adapter.v1 import batching\n"
    module.write_text(imports + definition)
    monkeypatch.setattr(adapter.defects, "__path__", [str(folder)])
    defect_names.cache_clear()
    request.addfinalizer(defect_names.cache_clear)
    assert message in refusal("run", SCRIPT, "--defect", name)


@pytest.mark.parametrize(
    "words",
    [
        ("run", SCRIPT, "--json"),
        ("explore", SCRIPT, "--output"),
        ("bench", "pooling", "--csv"),
    ],
)
def test_no_output_replaces_the_module_of_a_pool(folder, words):
    (folder / "precious.py").write_text(FORGETFUL)
    assert "precious.py is a" in refusal(*words, "precious.py", "--pool", "precious:Mine")
    assert (folder / "precious.py").read_text() == FORGETFUL


def test_a_slip_in_a_defect_does_not_reproduce_its_bug(monkeypatch):
    name = "blocking-copy-left-in-batch"
    slip = batch_stays_open.replaced_by(lambda batch, length, blocking: batch.open.sise)
    monkeypatch.setattr("adapter.assembly.find_defect", lambda _: Defect(name, ["v1"], [slip]))
    message = refusal("repro", name)
    assert "AttributeError: 'NoneType' object has no attribute 'sise'" in message
    assert "UR-CRASH" not in message


def test_a_step_with_other_arguments_names_its_defect(monkeypatch):
    defect = Defect("mine", ["v1"], [batch_stays_open.replaced_by(lambda batch: True)])
    monkeypatch.setattr("adapter.assembly.find_defect", lambda _: defect)
    message = refusal("run", SCRIPT, "--defect", "mine")
    assert "mine replaces batch_stays_open, so its function must take (batch, " in message
