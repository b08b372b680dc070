"""The generated reference, and the rules as the command line gives them."""

import pkgutil
import re
from importlib import import_module

import pytest
from attrs import fields_dict
from cli_rig import BLOCKING
from click.testing import CliRunner

import adapter
import l0lab
import l0sim
from adapter.common.settings import effective_variables
from l0lab.catalogue import entries
from l0lab.cli import main
from l0lab.generate.manual import PAGES, REFERENCE, text_of
from l0lab.results.finding import ReportedSide
from l0lab.running.rulebook import all_rules
from l0sim import Rule


@pytest.mark.parametrize("name", PAGES)
def test_the_generated_pages_are_current(name):
    assert (REFERENCE / name).read_text("utf-8") == text_of(name), "run make generate"


def test_the_rulebook_misses_no_rule_of_any_module():
    modules = [
        import_module(module.name)
        for package in ("l0sim", "adapter", "l0lab")
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
        if not module.name.endswith("__main__")
    ]
    values = (value for module in modules for value in vars(module).values())
    assert {value for value in values if isinstance(value, Rule)} == set(all_rules().values())


def test_the_page_has_the_rules_of_every_module():
    page = text_of("rules.md")
    for rule in "ZE-LEAK", "UR-LEAK", "SIM-UNSUPPORTED", "PROGRAM-CRASHED", "SCENARIO-EXPECTATION":
        assert f"| [`{rule}`]" in page
        assert f"\n## {rule}\n" in page


@pytest.mark.parametrize("package", [l0sim, adapter, l0lab])
def test_every_public_name_is_described(package):
    described = re.findall(r"(?m)(?:^### |`)(\w+)", text_of("python-api.md"))
    assert set(package.__all__) - set(described) == set()


def test_every_variable_is_listed():
    page = text_of("variables.md")
    assert [name for name in effective_variables() if not re.search(rf"\b{name}\b", page)] == []


def test_every_key_of_a_report_is_described():
    run = l0lab.run_scenario(entries()[BLOCKING].cases[0].scenario, l0lab.Setup(defects=BLOCKING))
    data, page = run.as_data(), text_of("formats.md")
    finding = data["findings"][0]
    keys = {*data, *finding, *data["live"][0], *fields_dict(ReportedSide)} - {"format"}
    assert [key for key in keys if f"| `{key}` |" not in page] == []


def test_the_command_lists_rules_or_shows_one():
    listing, one, typo = (
        CliRunner().invoke(main, ["rules", *words]) for words in ([], ["ZE-TS-EARLY"], ["ZE-LEEK"])
    )
    assert "ZE-LEAK" in listing.output
    assert "ZE-LEAK" not in one.output
    assert "Reported only with `--pedantic`" in one.output
    assert (typo.exit_code, "Did you mean ZE-LEAK" in typo.output) == (2, True)
