"""Each release as a whole."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from attrs import evolve

from adapter import QueueFlag
from adapter.defects import defect_names, find_defect
from adapter.defects.defect import Span
from adapter.intel.releases import RELEASES
from adapter.presets import Preset
from l0lab import Setup, replay_log, run_scenario
from l0lab.catalogue import find_entry
from l0lab.catalogue.idioms import repeat_fill
from l0lab.catalogue.reproduction import reproduce
from l0lab.search.targets import GeneratedTarget
from l0sim import InputError

DATA = Path(__file__).parents[1] / "data"
EXAMPLE_LOG = Path(__file__).parents[2] / "examples/mixed-kinds-2025.0.3.log"
RECORDED = json.loads((DATA / "expected.json").read_text("utf-8"))
LOGS = {path.stem: path for path in DATA.glob("*.gz")} | {EXAMPLE_LOG.name: EXAMPLE_LOG}
PRESETS = [f"v1@{r}" for r in RELEASES] + [f"v2@{r}" for r in RELEASES if r >= "2025.2"]
SHIPPED = {name: span for name in defect_names() if (span := find_defect(name).shipped)}


def distinct_presets():
    """Return one of each group of releases that have the same defects and defaults."""
    presets = {name: Preset.parse(name) for name in PRESETS}
    return list({(*p.defects, *p.defaults): name for name, p in presets.items()}.values())


def one_fill(sim):
    repeat_fill(sim, sim.queue(), 1)


def test_a_span_names_only_releases():
    assert Span("2025.1.0", "2025.1.1").covers("2025.1.1")
    with pytest.raises(InputError, match=r"unknown release '2025\.1\.9'"):
        Span("2025.1.0", "2025.1.9")


def test_the_defects_of_every_preset_combine_and_spare_a_plain_program():
    for name in PRESETS:
        run = run_scenario(one_fill, Setup(adapter=name))
        assert (run.adapter, run.findings) == (name, [])


@pytest.mark.parametrize("name", distinct_presets())
def test_each_trigger_fails_under_the_presets_that_have_its_defect(name):
    preset = Preset.parse(name)
    assert preset.defects
    for defect in preset.defects:
        entry = find_entry(defect)
        triggers = evolve(entry, cases=tuple(case for case in entry.cases if not case.twin))
        for outcome in reproduce(triggers, Setup(adapter=name)).outcomes:
            assert outcome.before.errors, defect


@pytest.mark.parametrize("defect", [d for d in SHIPPED if SHIPPED[d].last != RELEASES[-1]])
def test_repro_tells_the_last_faulty_release_from_the_next(defect):
    entry, last = find_entry(defect), SHIPPED[defect].last
    faulty, fixed = (f"{entry.adapter}@{r}" for r in (last, RELEASES[RELEASES.index(last) + 1]))
    result = reproduce(entry, Setup(adapter=faulty))
    _, before, after = result.outcomes[0]
    assert result.shortfall is None
    assert (before.adapter, before.defects, after.adapter) == (faulty, [], entry.adapter)
    trigger = evolve(entry, cases=entry.cases[:1], timing_dependent=False)
    later = reproduce(trigger, Setup(adapter=fixed)).outcomes[0].before
    assert not {error.rule for error in before.errors} & {error.rule for error in later.errors}


@pytest.mark.parametrize("log", [log for log in RECORDED if log in LOGS])
def test_a_recorded_log_gives_intels_counts_under_its_release(log):
    recorded, path = RECORDED[log], LOGS[log]
    preset = f"{recorded['adapter']}@{recorded['release']}"
    run = replay_log(path, Setup(adapter=preset, env=recorded["env"], schedule="eager"))
    functions = {function for each in RECORDED.values() for function in each["ze_calls"]}
    assert {f: count for f, count in run.ze_calls.items() if f in functions} == recorded["ze_calls"]


@pytest.mark.parametrize(("release", "events"), [("2025.0.3", 1001), ("2025.0.4", 1)])
def test_in_order_lists_are_the_default_up_to_2025_0_3(release, events):
    scenario = find_entry("event-cache-mixed-kinds").cases[0].scenario
    assert (
        run_scenario(scenario, Setup(adapter=f"v1@{release}")).ze_calls["zeEventCreate"] == events
    )


@pytest.mark.parametrize(
    ("preset", "device", "flags", "batches"),
    [
        ("v1@2025.0.0", "dg2", 0, True),
        ("v1@2025.0.1", "dg2", 0, False),
        ("v1@2025.0.5", "bmg", 0, True),
        ("v1@2025.1.0", "bmg", 0, False),
        ("v2@2025.3.3", "pvc", QueueFlag.SUBMISSION_BATCHED, False),
        ("v2@2026.0.0", "pvc", QueueFlag.SUBMISSION_BATCHED, True),
    ],
)
def test_a_release_batches_where_it_did(preset, device, flags, batches):
    setup = Setup(adapter=preset, device=device)
    run = run_scenario(lambda sim: repeat_fill(sim, sim.queue(flags), 1), setup)
    assert ("zeCommandListCreate" in run.ze_calls) is batches


def test_a_chosen_pool_replaces_the_cache_of_a_release():
    scenario = find_entry("event-cache-mixed-kinds").cases[0].scenario
    run = run_scenario(scenario, Setup(adapter="v1@2025.0.3", pool="keyed-fifo"))
    assert (run.ze_calls["zeEventCreate"], run.findings) == (2, [])


@pytest.mark.parametrize(
    ("name", "message"), [("v2@2025.1.1", "ships from 2025.2.0"), ("offload@2026.2.1", "v1, v2")]
)
def test_an_adapter_that_the_release_lacks_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        run_scenario(one_fill, Setup(adapter=name))


def test_an_unknown_release_exits_2_and_lists_the_valid_ones():
    words = ["repro", "event-cache-mixed-kinds", "--adapter", "v1@2024.2.0"]
    done = subprocess.run([sys.executable, "-m", "l0lab", *words], capture_output=True, text=True)
    assert done.returncode == 2
    assert all(release in done.stderr for release in RELEASES)


@pytest.mark.parametrize("name", ["v1@2025.0.5", "v1@2025.2.2", "v1@2026.2.1", "v2@2026.2.1"])
def test_a_release_s_defaults_draw_no_error_without_its_defects(name, monkeypatch):
    monkeypatch.setattr(Preset, "defects", ())
    adapter, _, release = name.partition("@")
    for seed in range(15):
        target = GeneratedTarget(seed, f"intel:{release}:{adapter}")
        assert target.run(Setup(adapter=name, schedule=f"random:{seed}")).errors == [], seed
