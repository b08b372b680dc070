"""Reproducers compile against Intel's release, fail on it, and pass once the bug is avoided."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from reproducer_rig import amid_other_work, build, build_together, execute, pasted

from adapter.intel.releases import RELEASES
from l0lab import Setup
from l0lab.catalogue import entries
from l0lab.catalogue.observations import observations
from l0lab.catalogue.risk import Reach
from l0lab.programs.features import features_in
from l0lab.programs.generator import generate
from l0lab.reproducers.c_program import as_c
from l0lab.reproducers.report import report_of_entry
from l0lab.symptoms.explanation import Explanation

LATEST = RELEASES[-1]
LOG = Path(__file__).parents[2] / "examples/mixed-kinds-2025.0.3.log"
DEFAULT = [
    name for name, each in entries().items() if each.risk and each.risk.reach is Reach.DEFAULT
]
# Only the operating system's timing brings its deadlock about.
SURE = [name for name in DEFAULT if name != "cross-queue-wait-keeps-event-locked"]
IN_C = [
    "finish-trusts-last-command",
    "buffer-write-invalidates-own-copy",
    "batched-host-task-never-runs",
    "imported-list-replaced",
    "failed-list-creation-crashes",
    "native-event-bad-queue",
]


def l0sim(*words):
    command = [sys.executable, "-m", "l0lab", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True)


def compiled(folder, text, release=LATEST):
    (source := folder / "reproducer.c").write_text(text)
    return build(source, release)


def fails_as_it_did(report, trial):
    rules = {each["rule"] for each in report["findings"] if each["severity"] == "error"}
    says_so = "FAIL" in report["output"] or report["status"] > 128
    return trial.finding.partition(":")[0] in rules if trial.finding else says_so


@pytest.fixture(scope="module")
def in_sycl(tmp_path_factory):
    texts = [report_of_entry(entries()[name])["reproducer.cpp"] for name in DEFAULT]
    return build_together(tmp_path_factory.mktemp("sycl"), texts)


@pytest.mark.parametrize("name", SURE)
def test_what_default_settings_can_meet_fails_in_plain_sycl(in_sycl, name):
    trial = observations()[name].trials["cpp"]
    words, is_timed = [in_sycl, str(DEFAULT.index(name))], entries()[name].timing_dependent
    others = ([*trial.options, "--schedule", f"random:{seed}"] for seed in range(30 * is_timed))
    assert any(fails_as_it_did(execute(words, *each), trial) for each in (trial.options, *others))


@pytest.mark.parametrize("name", IN_C)
def test_a_trigger_fails_in_c_and_passes_with_its_workaround(tmp_path, name):
    seen = observations()[name]
    program = compiled(tmp_path, report_of_entry(entries()[name])["reproducer.c"])
    assert fails_as_it_did(execute(program, *seen.trials["c"].options), seen.trials["c"])
    for workaround in seen.workarounds[:1]:
        options = [
            each.removesuffix(":v1").removesuffix(":v2") for each in seen.trials["c"].options
        ]
        variables = (f"--env={name}={value or 0}" for name, value in workaround.items())
        report = execute(program, *options, *variables)
        assert (report["status"], report["output"]) == (0, "No fault was visible.\n")


def test_exec_guesses_a_name_and_confirms_it_with_a_log(in_sycl, tmp_path):
    name = "finish-trusts-last-command"
    words, options = [in_sycl, str(DEFAULT.index(name))], ["--adapter", f"intel:{LATEST}"]
    for more, is_confirmed in ([], False), (["--log", tmp_path / "log"], True):
        first = execute(words, *options, *more)["findings"][0]
        assert (first["entry"], first["known"]["confirmed"]) == (name, is_confirmed)


def test_a_replay_on_the_binary_names_the_bug_and_its_fix():
    done = l0sim("replay", LOG, "--adapter", "intel:2025.0.3", "--json", "-")
    (error,) = json.loads(done.stdout)["findings"]
    assert (error["entry"], error["known"]["fixed_in"]) == ("event-cache-mixed-kinds", "2025.0.4")


def test_a_shrunk_scenario_becomes_a_program_that_fails(tmp_path):
    script, folder = tmp_path / "shrunk.py", tmp_path / "out"
    l0sim("explore", "events-wait-covers-one-list", "--adapter", f"v2@{LATEST}", "--output", script)
    assert l0sim("bugs", script, "--adapter", f"v2@{LATEST}", "--report", folder).returncode == 0
    assert "events-wait-covers-one-list" in (folder / "report.md").read_text()
    report = execute(build(folder / "reproducer.c", LATEST), "--adapter", f"intel:{LATEST}")
    assert "UR-WAIT-RETURNED-EARLY" in [each["rule"] for each in report["findings"]]


@pytest.mark.parametrize("seed", range(4))
def test_a_valid_program_passes_its_own_checks(tmp_path, seed):
    """On one engine that is never behind, few of the adapter's own bugs are left."""
    features = features_in(LATEST, "v1") & {"core", "kernels", "rows", "hints", "timestamps"}
    scenario = generate(seed, features).scenario()
    text = as_c(scenario, Setup(env={"UR_L0_USE_COPY_ENGINE": "0"}), "v1", LATEST, "valid")
    report = execute(
        compiled(tmp_path, text), "--adapter", f"intel:{LATEST}", "--schedule", "eager"
    )
    assert (report["status"], report["output"]) == (0, "No fault was visible.\n")


@pytest.mark.loader
@pytest.mark.parametrize(
    "name",
    [
        "barrier-hands-out-hidden-event",
        "batched-queue-has-no-times",
        "captured-batch-leaks-kernels",
    ],
)
def test_what_another_program_prints_leads_to_the_entry(tmp_path, name):
    entry = entries()[name]
    text = as_c(amid_other_work(entry.cases[0].scenario), Setup(), entry.adapter, LATEST, name)
    said = pasted(compiled(tmp_path, text), "--adapter", f"intel:{LATEST}")["plain"]
    assert name in [fit.entry.name for fit in Explanation.of(said).candidates[:3]], said
