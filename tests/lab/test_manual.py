"""The rules, as the docs and the command line give them."""

import pkgutil
from importlib import import_module

from click.testing import CliRunner

from l0lab.cli import main
from l0lab.generate.manual import DOCS, refreshed
from l0lab.running.rulebook import all_rules
from l0sim import Rule


def test_the_generated_parts_of_the_docs_are_current():
    for path in DOCS.glob("*.md"):
        page = path.read_text("utf-8")
        assert refreshed(page) == page, f"{path.name}: run make generate"


def test_the_rulebook_misses_no_rule_of_any_module():
    modules = [
        import_module(module.name)
        for package in ("l0sim", "adapter", "l0lab")
        for module in pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
        if not module.name.endswith("__main__")
    ]
    values = (value for module in modules for value in vars(module).values())
    assert {value for value in values if isinstance(value, Rule)} == set(all_rules().values())


def test_a_block_gets_the_rules_of_every_module():
    page = refreshed("before\n<!-- generated: rules -->\nstale!\n<!-- /generated -->\nafter")
    assert (page[:6], page[-5:], "stale!" in page) == ("before", "after", False)
    for rule in (
        "ZE-LEAK",
        "UR-LEAK",
        "SIM-UNSUPPORTED",
        "PROGRAM-CRASHED",
        "SCENARIO-EXPECTATION",
    ):
        assert f"| `{rule}` |" in page


def test_the_command_lists_rules_or_shows_one():
    listing, one, typo = (
        CliRunner().invoke(main, ["rules", *words]) for words in ([], ["ZE-TS-EARLY"], ["ZE-LEEK"])
    )
    assert "ZE-LEAK" in listing.output
    assert "ZE-LEAK" not in one.output
    assert "Reported only with `--pedantic`" in one.output
    assert (typo.exit_code, "Did you mean ZE-LEAK" in typo.output) == (2, True)
