"""A finding on a preset gets the name of its entry, and no other finding does."""

import json
from pathlib import Path

import pytest
from cli_rig import l0sim

from adapter.intel.releases import RELEASES
from l0lab import Setup, run_scenario
from l0lab.catalogue import entries
from l0lab.catalogue.known import link_of
from l0lab.catalogue.observations import observations
from l0lab.catalogue.risk import Reach
from l0lab.naming.sources import name_known_bugs, run_and_name
from l0lab.reproducers.sycl_program import as_sycl

LOG = Path(__file__).parents[2] / "examples/mixed-kinds-2025.0.3.log"
SCRIPT = """
from adapter import QueueFlag
from l0sim import KernelCode

def scenario(sim):
    open("runs", "a").write("x")
    ur, queue, memory = sim.ur, sim.queue(QueueFlag(1)), sim.usm("host", 64)
    ur.enqueue_kernel_launch(queue, sim.kernel(KernelCode("slow", duration_ns=10**6)))
    filled = ur.enqueue_usm_fill(queue, memory, b"1", 64, event=True)
    {early}
    ur.event_wait([filled])
    ur.queue_finish(queue)
    ur.event_release(filled)
"""


def errors_of(*words):
    report = json.loads(l0sim(*words, "--json", "-").stdout)
    return [f for f in (report.get("failure") or report)["findings"] if f["severity"] == "error"]


def test_a_log_names_its_bug_and_the_release_that_fixes_it():
    (error,) = errors_of("replay", LOG)
    assert (error["entry"], error["known"]["fixed_in"]) == ("event-cache-mixed-kinds", "2025.0.4")
    assert error["known"]["confirmed"]
    assert error["known"]["link"] == "https://github.com/oneapi-src/unified-runtime/issues/2395"


def test_each_workaround_that_is_listed_clears_the_finding():
    (error,) = errors_of("replay", LOG, "--adapter", "v1@2025.0.3")
    assert error["known"]["workarounds"]
    for workaround in error["known"]["workarounds"]:
        assert errors_of("replay", LOG, "--adapter", "v1@2025.0.3", "--env", workaround) == []


def test_a_script_runs_once_and_only_the_adapters_fault_is_named(here):
    Path("app.py").write_text(SCRIPT.format(early="sim.host.read(memory, 64)"))
    found = errors_of("run", "app.py", "--adapter", "v1@2026.2.1")
    named = {(each["rule"], each["source"]["line"], each["entry"]) for each in found}
    assert ("ZE-MEM-RACE", 10, None) in named
    assert ("UR-WAIT-RETURNED-EARLY", 12, "finish-trusts-last-command") in named
    assert Path("runs").read_text() == "x"


def test_every_output_has_the_name(here):
    Path("app.py").write_text(SCRIPT.format(early=""))
    files = "--html", "a.html", "--sarif", "a.sarif", "--junit", "a.xml"
    said = l0sim("run", "app.py", "--adapter", "v1@2026.2.1", *files).stdout
    for text in (said, *(Path(name).read_text() for name in files[1::2])):
        assert "known bug: finish-trusts-last-command, as the model shows" in text


def test_a_search_names_what_it_found(here):
    name = "blocking-copy-left-in-batch"
    assert errors_of("explore", name, "--adapter", "v1@2025.2.2", "--no-shrink")[0]["entry"] == name


def test_with_no_way_to_repeat_the_run_it_is_a_guess_with_no_workaround():
    case, setup = entries()["finish-trusts-last-command"].cases[0], Setup(adapter="v1@2026.2.1")
    error = name_known_bugs(run_scenario(case.scenario, setup), setup, None).errors[0]
    assert error.entry == "finish-trusts-last-command"
    assert (error.known.confirmed, error.known.workarounds) == (False, [])


def test_a_mistake_in_a_script_is_reported_as_without_a_preset(here):
    Path("app.py").write_text("def scenario(sim):\n    sim.ur.event_wait(sim.queue(), 3, x=1)\n")
    plain, preset = (l0sim("run", "app.py", "--adapter", a) for a in ("v1", "v1@2026.2.1"))
    assert (preset.exit_code, preset.stderr) == (2, plain.stderr)


@pytest.mark.parametrize("name", [name for name, each in entries().items() if each.span][::6])
def test_a_trigger_on_its_release_is_named_from_its_calls_alone(name):
    entry = entries()[name]
    case = entry.cases[0]
    setup = case.setup | Setup(adapter=f"{case.setup.adapter or entry.adapter}@{entry.span.last}")
    run = run_and_name(case.scenario, setup)
    plain = run_scenario(case.scenario, setup)
    assert [(e.message, e.locations) for e in run.errors] == [
        (e.message, e.locations) for e in plain.errors
    ]
    # The calls are kept without their data, which is what an expectation is about.
    if case.shows_in(run) and not entry.needs_expectation:
        assert name in {error.entry for error in run.errors}


def test_each_entry_has_been_observed_where_it_can_be():
    assert observations().keys() == entries().keys()
    for name, entry in entries().items():
        if entry.span:
            assert observations()[name].adapter.startswith(f"intel:{entry.span.last}:"), name
        if "#" in entry.upstream:
            assert link_of(entry).startswith("https://github.com/"), name


@pytest.mark.parametrize("entry", entries().values(), ids=entries())
def test_each_unfixed_entry_says_what_it_takes(entry):
    assert (entry.risk is not None) == (entry.span is not None and entry.span.last == RELEASES[-1])
    reach, seen = entry.risk and entry.risk.reach, observations()[entry.name]
    assert (reach is Reach.DEFAULT) == (as_sycl(entry.name, "", {}) is not None)
    if reach is Reach.DEFAULT:
        assert (seen.variables, seen.trials.keys()) == ({}, {"c", "cpp"})
    if reach is Reach.VARIABLE:
        assert seen.variables
