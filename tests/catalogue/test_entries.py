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
from l0lab.generate.manual import DOCS, refreshed
from l0sim import InputError

FOUND_BY = {
    "HOST-DEADLOCK": ["cross-queue-lock-order-deadlock", "cross-queue-wait-keeps-event-locked"],
    "SCENARIO-EXPECTATION": ["cached-capture-flag-goes-stale", "launch-properties-rejected"],
    "UR-BLOCKING-RETURNED-EARLY": ["blocking-copy-left-in-batch"],
    "UR-CAPTURE": ["forked-queue-not-seen-capturing", "graph-capture-on-wrong-list"],
    "UR-CRASH": ["barrier-hands-out-hidden-event", "native-event-null-properties"],
    "UR-HEAP-FREED-WHILE-HELD": ["barrier-event-released-twice"],
    "UR-HEAP-USE-AFTER-FREE": [
        "event-release-reads-deleted-event",
        "event-uses-freed-queue",
        "events-wait-out-event-born-recycled",
        "serialized-barrier-uses-freed-event",
        "wait-uses-freed-batched-queue",
    ],
    "UR-ORDER": [
        "cross-device-counter-proxy-unsignalled",
        "cross-device-proxy-breaks-in-order",
        "cross-device-proxy-signalled-early",
        "cross-device-wait-abandons-list",
        "cross-queue-wait-breaks-in-order",
        "events-wait-displaces-last-command",
        "finish-mistakes-reused-event",
        "in-order-barrier-drops-wait-list",
    ],
    "UR-QUERY-WRONG": [
        "barrier-reports-previous-commands-times",
        "native-event-bad-queue",
        "recycled-event-stale-profiling",
    ],
    "UR-WAIT-RETURNED-EARLY": [
        "barrier-misses-busy-engine",
        "command-buffer-ends-on-old-signal",
        "events-wait-covers-one-list",
        "finish-completes-other-threads-work",
        "finish-trusts-last-command",
        "list-wait-retires-other-threads-work",
        "low-power-drops-counter-pool-desc",
    ],
    "ZE-CB-OUT-OF-ORDER": ["counter-event-on-unordered-list"],
    "ZE-EVENT-NEVER-SIGNALLED": [
        "cross-device-proxy-reset-early",
        "empty-native-event-reset-in-use",
        "status-query-blocks-behind-finish",
    ],
    "ZE-EVENT-RESET-IN-USE": ["command-buffer-start-reset-early"],
    "ZE-FLAGS-UNDEFINED": ["sync-list-wrong-in-order-flag"],
    "ZE-GROWTH": [
        "discard-queue-events-never-destroyed",
        "discard-queue-never-polled",
        "discarded-event-wrong-cache",
        "event-cache-mixed-kinds",
        "event-pool-per-event-piles-up",
        "internal-event-slots-never-returned",
        "profiling-events-never-reused",
    ],
    "ZE-LEAK": [
        "barrier-without-event-leaks-last",
        "cross-device-wait-leaks-event",
        "events-wait-out-event-leak",
        "internal-event-never-destroyed",
        "uncached-internal-pools-leak",
    ],
    "ZE-LIST-EXEC-IMMEDIATE": ["immediate-list-reused-as-regular"],
    "ZE-LIST-NEVER-SUBMITTED": [
        "batch-not-submitted-for-immediate-queue",
        "cross-device-proxy-left-in-batch",
        "events-wait-skips-open-batch",
        "native-handle-leaves-batch-open",
    ],
    "ZE-MEM-RACE": ["ooo-barrier-holds-one-list"],
    "ZE-QUEUE-ORDINAL": ["cached-list-on-wrong-engine-group"],
}
RULE_OF = {name: rule for rule, names in FOUND_BY.items() for name in names}
TIMING_DEPENDENT = [name for name, entry in entries().items() if entry.timing_dependent]


def test_each_defect_has_an_entry_and_replaces_one_step():
    assert sorted(entries()) == sorted(defect_names())
    for name in entries():
        defect = find_defect(name)
        assert defect.name == name
        assert {len(steps) + len(defect.above) for steps in defect.steps.values()} == {1}


@pytest.mark.parametrize("name", entries())
def test_an_entry_is_reproduced_by_its_rule(name):
    entry = find_entry(name)
    result = reproduce(entry)
    assert result.shortfall is None
    assert {case.twin for case in entry.cases} == {False, True}
    rules = {finding.rule for finding in result.outcomes[0].before.errors}
    assert RULE_OF[name] in rules
    assert ("SCENARIO-EXPECTATION" in rules) is entry.needs_expectation
    assert [o.after.findings for o in result.outcomes] == [[]] * len(entry.cases)


def test_no_check_names_a_defect():
    folders = Path(l0sim.__path__[0], "checks"), Path(adapter.__path__[0], "contract")
    heap_checker = Path(adapter.__path__[0], "common", "counted.py")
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
    entry = find_entry("recycled-event-stale-profiling")
    eager = Setup(schedule="eager")
    unlucky = evolve(entry, cases=(Case("eager", entry.cases[0].scenario, eager),))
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
    for part in ("Timing", "opposite_directions(sim)", "def pass_work_on("):
        assert part in shown


def test_repro_of_all_keeps_to_the_entries_of_the_adapter():
    result = CliRunner().invoke(repro.command, ["--all", "--adapter", "v2", "--json", "-"])
    names = {bug["name"] for bug in json.loads(result.stdout)["bugs"]}
    assert result.exit_code == 0
    assert names == {name for name in entries() if "v2" in find_defect(name).steps}


def test_the_manual_lists_every_entry():
    page = (DOCS / "catalogue.md").read_text("utf-8")
    assert refreshed(page) == page
    assert [name for name in entries() if f"| `{name}` |" not in page] == []
