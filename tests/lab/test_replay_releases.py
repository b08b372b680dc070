"""With no adapter given, a log also runs on the releases that can have written it."""

import json

import pytest
from cli_rig import l0sim, report, rules_in
from log_rig import DATA, EXAMPLE_LOG, Log, at, replay_text, rules_of, text_of

from l0lab import Setup, replay_log

EXPECTED = json.loads((DATA / "expected.json").read_text())
WRITERS = {
    name: f"{recorded['adapter']}@{recorded['release']}"
    for name, recorded in EXPECTED.items()
    if not name.startswith("mixed")
} | {
    path.stem: "@".join(reversed(path.name.split("_")[1].split("-")))
    for path in (*DATA.glob("dpctl*"), *DATA.glob("ur-basic*tracing-layer*"))
}


def test_the_example_log_shows_its_growth_and_names_the_releases():
    status, run = report("replay", EXAMPLE_LOG)
    (growth,) = run["findings"]
    assert (status, growth["rule"]) == (1, "ZE-GROWTH")
    assert growth["releases"] == [f"v1@2025.0.{n}" for n in range(4)]
    assert run["releases"] == [f"v1@2025.0.{n}" for n in range(6)]
    text = " ".join(l0sim("replay", EXAMPLE_LOG).stdout.split())
    assert "on: v1@2025.0.0 to 2025.0.3" in text
    assert "--adapter v1@2025.0.3" in text


def test_a_plain_adapter_keeps_its_meaning_and_says_what_it_leaves_out():
    status, run = report("replay", EXAMPLE_LOG, "--adapter", "v1")
    assert (status, run["findings"], run["releases"]) == (0, [], [])
    assert "which plain v1 lacks" in run["not_checked"][-1]


@pytest.mark.parametrize(("release", "last"), [("2025.2.2", ["v1@2025.2.2"]), ("2025.3.0", [])])
def test_the_same_program_before_and_after_a_fix(release, last):
    run = replay_log(DATA / f"blocking-busy-{release}.log.gz")
    assert [error.releases[-1] for error in run.errors] == last
    assert run.verdict == ("errors" if last else "clean")


@pytest.mark.parametrize("name", WRITERS)
def test_the_release_that_wrote_a_log_is_among_those_tried(name):
    env = EXPECTED.get(name, {}).get("env", {})
    run = replay_log(DATA / f"{name}.gz", Setup(env=env))
    assert WRITERS[name] in run.releases
    assert run.adapter[:2] == WRITERS[name][:2]
    assert all(error.releases for error in run.errors), "the plain adapter has no error"
    if name.startswith("random"):
        assert {preset[:2] for preset in run.releases} == {WRITERS[name][:2]}


@pytest.mark.parametrize("traced", [True, False])
def test_the_adapters_own_lines_show_the_variable_that_changes_its_batching(traced, tmp_path):
    text = "UR ---> Queue->executeAllOpenCommandLists()\n" * traced
    run = replay_text(tmp_path, text + text_of("blocking-idle-2025.2.2.log"), adapter=None)
    assert (bool(run.errors), run.env) == (traced, {"SYCL_UR_TRACE": "2"} if traced else {})


def test_a_variable_selects_the_adapter():
    setup = Setup(env={"UR_LOADER_USE_LEVEL_ZERO_V2": "1"})
    run = replay_log(DATA / "blocking-busy-2025.2.2.log.gz", setup)
    assert (run.adapter, run.errors, run.releases[0]) == ("v2", [], "v2@2025.2.0")
    assert rules_of(replay_log(EXAMPLE_LOG, setup)) == ["ZE-GROWTH"], "2025.0 has no v2"


def test_a_suppression_that_one_release_needs_is_not_unused(here):
    (here / "known.toml").write_text('format = 1\n[[suppress]]\nrule = "ZE-GROWTH"\nreason = "x"')
    run = replay_log(EXAMPLE_LOG, Setup(suppress="known.toml"))
    assert (run.findings, len(run.suppressed), run.unused_suppressions) == ([], 1, [])


def test_a_timeline_shows_the_release_with_the_error(here):
    replay_log(EXAMPLE_LOG, Setup(timeline="trace.json"))
    assert "ZE-GROWTH" in (here / "trace.json").read_text()


def test_a_whole_log_shows_the_crash_that_its_short_tail_cannot_judge():
    assert "UR-HEAP-FREED-WHILE-HELD" in rules_in(report("replay", DATA / "full-crash.log.gz")[1])
    result = l0sim("replay", DATA / "short-tail.log.gz")
    assert (result.exit_code, result.stdout.startswith("could not judge")) == (0, True)
    assert "flush:info" in result.stdout
    assert "clean" not in result.stdout
    assert "let it finish" not in result.stdout
    assert l0sim("replay", DATA / "short-tail.log.gz", "--require-verdict").exit_code == 1


def test_a_log_that_has_lost_its_release_gets_a_warning_and_no_verdict(tmp_path):
    text = text_of("blocking-busy-2025.3.0.log")
    run = replay_text(tmp_path, text[text.index("   ---> urDeviceGet") :], adapter=None)
    assert (run.verdict, rules_of(run)) == ("inconclusive", ["UR-BLOCKING-RETURNED-EARLY"])


@pytest.mark.parametrize("function", ["USMFill", "MemImageCopy", "HostTaskExp"])
def test_a_call_that_the_replay_could_not_make_leaves_no_verdict(function, tmp_path):
    log = Log()
    queue, memory = log.queue(), log.usm()
    log.enqueue(function, queue, pMem=memory, patternSize=1, size=64)
    run = replay_text(tmp_path, log.end(), adapter="v1")
    assert run.verdict == ("clean" if function == "USMFill" else "inconclusive")
    assert all(f"urEnqueue{function} (app.log:10)" in reason for reason in run.inconclusive)


def test_events_and_memory_leak_under_a_kept_context():
    run = replay_log(DATA / "kept-context-leak.log.gz", Setup(adapter="v1"))
    leaks = [(error.rule, error.message[:5], error.count) for error in run.errors]
    assert sum(count for _, kind, count in leaks if kind == "event") == 12
    assert leaks[-1] == ("UR-LEAK", "devic", 4)


@pytest.mark.parametrize(("sycl", "events", "leaks"), [(1, 2, 0), (1, 3, 1), (0, 1, 1)])
def test_a_sycl_queue_that_is_kept_may_keep_its_latest_events(sycl, events, leaks, tmp_path):
    log = Log()
    if sycl:
        asked = {"propName": "UR_DEVICE_INFO_PARENT_DEVICE", "pPropValue": at("nullptr")}
        log.call("DeviceGetInfo", hDevice=log.device, **asked)
    queue = log.queue()
    for _ in range(events):
        log.wait(log.enqueue("EventsWaitWithBarrier", queue))
    log.call("AdapterRelease", hAdapter=log.address())
    run = replay_text(tmp_path, log.text, adapter="v2")
    assert rules_of(run) == ["UR-LEAK"] * leaks + ["UR-CONTEXT-KEPT"]
