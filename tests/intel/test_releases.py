"""The catalogue's scenarios on Intel's binaries. A missing release is downloaded, or fails."""

from pathlib import Path

import pytest

from adapter import QueueFlag
from adapter.defects import defect_names, find_defect
from l0lab import Setup, replay_log, run_scenario
from l0lab.catalogue import entries, find_entry
from l0lab.catalogue.idioms import fill, release, repeat_fill
from l0lab.catalogue.reproduction import reproduce

LATEST = "2026.2.1"
LIVE = [n for n in defect_names() if (span := find_defect(n).shipped) and span.last == LATEST]
MIXED_KINDS_LOG = Path(__file__).parents[2] / "examples/mixed-kinds-2025.0.3.log"


def trigger(name, release):
    case = find_entry(name).cases[0]
    return run_scenario(case.scenario, case.setup | Setup(adapter=f"intel:{release}"))


def rules(run):
    return [finding.rule for finding in run.findings]


@pytest.mark.parametrize(
    ("release", "events", "found"), [("2025.0.3", 1001, ["ZE-GROWTH"]), ("2025.0.4", 2, [])]
)
def test_the_event_cache_bug_ends_with_2025_0_3(release, events, found):
    run = trigger("event-cache-mixed-kinds", release)
    assert (run.ze_calls["zeEventCreate"], rules(run)) == (events, found)


@pytest.mark.parametrize(
    ("release", "state", "found"),
    [
        ("2025.2.2", "(stale)", ["UR-BLOCKING-RETURNED-EARLY", "ZE-MEM-RACE"]),
        ("2025.3.0", "(fresh)", []),
    ],
)
def test_the_blocking_copy_bug_ends_with_2025_2_2(release, state, found):
    run = trigger("blocking-copy-left-in-batch", release)
    assert state in run.notes[0]
    assert rules(run) == found


def test_the_live_defects_include_the_five_that_were_known_first():
    assert set(LIVE) >= {
        "profiling-events-never-reused",
        "internal-event-slots-never-returned",
        "native-event-null-properties",
        "native-event-bad-queue",
        "batch-not-submitted-for-immediate-queue",
    }


@pytest.mark.parametrize("name", LIVE)
def test_a_live_defect_draws_its_own_rule_and_spares_its_twin(name):
    assert reproduce(entries()[name], Setup(adapter=f"intel:{LATEST}")).shortfall is None


def steady(sim):
    repeat_fill(sim, sim.queue(), 4000)


def holding(sim):
    queue, memory = sim.queue(), sim.usm("host", 4096)
    events = [fill(sim, queue, memory) for _ in range(4000)]
    sim.ur.queue_finish(queue)
    release(sim, *events)


@pytest.mark.parametrize("scenario", [steady, holding])
@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_a_program_that_uses_many_events_well_is_clean(adapter, scenario):
    run = run_scenario(scenario, Setup(adapter=f"intel:{LATEST}:{adapter}"))
    assert (run.findings, run.ur_calls["urEventRelease"]) == ([], 4000)


@pytest.mark.parametrize(("release", "found"), [("2025.0.3", ["ZE-GROWTH"]), ("2025.0.4", [])])
def test_a_log_replays_on_a_release(release, found):
    run = replay_log(MIXED_KINDS_LOG, Setup(adapter=f"intel:{release}"))
    assert (run.adapter, rules(run)) == (f"intel:{release}", found)
    assert run.ur_calls["urEnqueueUSMFill"] > 100


def test_the_device_chooses_the_adapter_unless_the_name_does():
    def makes_counter_events_singly(adapter, device):
        def scenario(sim):
            repeat_fill(sim, sim.queue(QueueFlag.SUBMISSION_IMMEDIATE), 1)

        run = run_scenario(scenario, Setup(adapter=adapter, device=device))
        assert run.errors == []
        return "zexCounterBasedEventCreate2" in run.ze_calls

    assert makes_counter_events_singly(f"intel:{LATEST}", "bmg")
    assert not makes_counter_events_singly(f"intel:{LATEST}", "pvc")
    assert not makes_counter_events_singly(f"intel:{LATEST}:v1", "bmg")
