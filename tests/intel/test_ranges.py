"""What `bisect` does for an entry, and the check of the catalogue's ranges."""

import subprocess
import sys
from pathlib import Path

import pytest
from attrs import evolve

from l0lab import Setup
from l0lab.catalogue import entries, find_entry
from l0lab.catalogue.bugs import events_wait_displaces_last_command as timed
from l0lab.compare.agreement import compare_on, parts_in_freed_memory
from l0lab.programs.generator import generate
from l0lab.search.releases import ReleaseSearch
from l0lab.search.targets import EntryTarget

RANGES = Path(__file__).parents[2] / "benchmarks/ranges.py"
CORE = frozenset({"core", "devices", "variables", "queue-lifetimes", "timestamps", "low-power"})
MISLISTED = """
from attrs import evolve
from adapter.defects import find_defect
from adapter.defects.defect import seen
from l0lab.catalogue import find_entry

NAME = "sync-list-wrong-in-order-flag"
ENTRY = evolve(find_entry(NAME), defect=evolve(find_defect(NAME), shipped=seen(*["2025.1.0"] * 2)))
"""


def trial_of(monkeypatch, entry, release, **choices):
    monkeypatch.setitem(entries(), entry.name, entry)
    return ReleaseSearch(EntryTarget(entry.name), Setup(**choices)).trial(release)


def test_a_rule_that_the_twin_draws_too_is_another_bugs(monkeypatch):
    entry = find_entry("blocking-copy-left-in-batch")
    trigger = entry.cases[0]
    assert trial_of(monkeypatch, entry, "2025.2.2").is_faulty
    alike = evolve(entry, cases=(trigger, evolve(trigger, draws=None, twin=True)))
    trial = trial_of(monkeypatch, alike, "2025.2.2")
    assert (trial.is_faulty, trial.is_doubtful) == (False, True)
    assert trial.outcome.endswith("but on the twin too")


def test_an_entry_that_depends_on_timing_gets_other_schedules(monkeypatch):
    trigger, twin = timed.ENTRY.cases
    unlucky = evolve(trigger, setup=trigger.setup | Setup(schedule="eager"))
    entry = evolve(timed.ENTRY, cases=(unlucky, twin))
    trial = trial_of(monkeypatch, entry, "2026.2.1")
    assert trial.is_faulty
    assert trial.run.schedule != "eager"
    assert not trial_of(monkeypatch, entry, "2026.2.1", schedule="eager").is_faulty


def test_the_check_of_ranges_names_the_entry_that_is_listed_wrongly(tmp_path):
    (tmp_path / "mislisted.py").write_text(MISLISTED)
    words = [sys.executable, RANGES, "native-event-null-properties", "mislisted:ENTRY"]
    done = subprocess.run(words, capture_output=True, text=True, cwd=tmp_path)
    first, *_, last = done.stdout.splitlines()
    assert first == "DISAGREES mislisted:ENTRY: listed 2025.1.0, bisect 2025.1.0 to 2025.1.1"
    assert (last, done.returncode) == ("1 of 2 entries agree with their listed releases.", 1)


@pytest.mark.parametrize("release", ["2025.0.5", "2025.1.1", "2025.2.2", "2026.1.2"])
def test_an_older_preset_makes_the_calls_of_its_binary(release):
    for seed in range(6):
        comparison = compare_on(generate(seed, CORE), "v1", release)
        assert comparison.same or parts_in_freed_memory(comparison), seed
