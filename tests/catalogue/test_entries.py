"""Every entry fails before its fix and not after, and no check knows which it is."""

import inspect
import json
import re
from pathlib import Path

import pytest
from attrs import evolve
from click.testing import CliRunner

import adapter
import l0sim
from adapter.defects import defect_names, find_defect
from l0lab import Setup, run_scenario
from l0lab.catalogue import entries, find_entry
from l0lab.catalogue.entry import Case
from l0lab.catalogue.reproduction import reproduce
from l0lab.commands import bugs, repro
from l0lab.generate.manual import text_of
from l0lab.running.rulebook import all_rules
from l0sim import InputError

TIMING_DEPENDENT = [name for name, entry in entries().items() if entry.timing_dependent]


def test_each_defect_has_an_entry_and_replaces_one_step():
    assert sorted(entries()) == sorted(defect_names())
    for name in entries():
        defect = find_defect(name)
        assert defect.name == name
        assert len(defect.replacements) == 1


@pytest.mark.parametrize("name", entries())
def test_an_entry_is_reproduced_by_its_rule(name):
    entry = find_entry(name)
    result = reproduce(entry)
    assert result.shortfall is None
    assert {case.twin for case in entry.cases} == {False, True}
    rules = {finding.rule for finding in result.outcomes[0].before.errors}
    assert entry.cases[0].draws in rules
    assert {rule for case in entry.cases for rule in case.on_intel} <= all_rules().keys()
    assert ("SCENARIO-EXPECTATION" in rules) is entry.needs_expectation
    assert [o.after.findings for o in result.outcomes] == [[]] * len(entry.cases)


def test_an_error_of_another_rule_is_no_reproduction():
    entry = find_entry("blocking-copy-left-in-batch")
    mistaken = evolve(entry, cases=(evolve(entry.cases[0], draws="ZE-LEAK"),))
    shortfall = reproduce(mistaken).shortfall
    assert shortfall.startswith("UR-BLOCKING-RETURNED-EARLY before the fix, but no ZE-LEAK")


def test_a_case_may_draw_another_rule_on_intels_binaries():
    case = Case("mine", print, draws="UR-HEAP-USE-AFTER-FREE", on_intel=("UR-CRASH",))
    assert case.rules_on("v1@2025.0.3") == ("UR-HEAP-USE-AFTER-FREE",)
    assert case.rules_on("intel:2025.0.3") == case.rules_on("./build") == ("UR-CRASH",)


@pytest.mark.parametrize("kind", [{}, {"draws": "ZE-LEAK", "twin": True}])
def test_a_case_is_a_trigger_with_its_rule_or_a_twin(kind):
    with pytest.raises(InputError, match="either draws=RULE or twin=True"):
        Case("mine", print, **kind)


def test_no_check_names_a_defect():
    folders = Path(l0sim.__path__[0], "checks"), Path(adapter.__path__[0], "contract")
    heap_checker = Path(adapter.__path__[0], "common", "heap.py")
    names = re.compile("|".join(name.replace("-", "[-_]") for name in entries()), re.IGNORECASE)
    for folder in folders:
        sources = [heap_checker, *folder.glob("*.py")]
        assert len(sources) > 2
        assert [path.name for path in sources if names.search(path.read_text("utf-8"))] == []


@pytest.mark.parametrize("name", TIMING_DEPENDENT)
def test_a_timing_dependent_scenario_forces_nothing_and_its_fix_holds_under_any_schedule(name):
    entry = find_entry(name)
    case = entry.cases[0]
    assert not re.search(r"\.sleep\(|\.lock\(", inspect.getsource(inspect.getmodule(case.scenario)))
    for schedule in ("eager", "lazy", *(f"random:{seed}" for seed in range(15))):
        setup = case.setup | Setup(adapter=entry.adapter, schedule=schedule)
        assert run_scenario(case.scenario, setup).findings == []


def test_a_trigger_that_its_schedule_misses_falls_back_to_random_ones():
    entry = find_entry("cross-queue-wait-keeps-event-locked")
    eager = Setup(schedule="eager")
    unlucky = evolve(entry, cases=(evolve(entry.cases[0], setup=entry.cases[0].setup | eager),))
    (outcome,) = reproduce(unlucky).outcomes
    assert outcome.before.errors
    assert outcome.before.schedule.startswith("random:")
    assert outcome.after.schedule == outcome.before.schedule
    assert not reproduce(evolve(unlucky, timing_dependent=False)).reproduced
    assert not reproduce(entry, eager).reproduced


def test_two_defects_of_one_step_clash():
    both = Setup(defects=["barrier-event-released-twice", "events-wait-out-event-leak"])
    with pytest.raises(InputError, match="both replace the step clean_up_wait"):
        run_scenario(lambda sim: None, both)


def test_an_entry_in_full_shows_its_timing_and_all_of_its_code():
    shown = CliRunner().invoke(bugs.command, ["cross-queue-lock-order-deadlock"]).output
    for part in (
        "Timing",
        "must draw HOST-DEADLOCK",
        "opposite_directions(sim)",
        "def pass_work_on(",
    ):
        assert part in shown


def test_repro_of_all_keeps_to_the_entries_of_the_adapter():
    result = CliRunner().invoke(repro.command, ["--all", "--adapter", "v2", "--json", "-"])
    names = {bug["name"] for bug in json.loads(result.stdout)["bugs"]}
    assert result.exit_code == 0
    assert names == {name for name in entries() if "v2" in find_defect(name).adapters}


def test_the_manual_lists_every_entry():
    page = text_of("catalogue.md")
    assert [name for name in entries() if f"| `{name}` |" not in page] == []
