"""urEventSetCallback has one declaration, from which every way in follows."""

import json

import pytest
from log_rig import NULL, STACK, Log, replay_text, rules_of
from ur_rig import SIZE, clean, each_adapter, refused

from adapter import ExecutionInfo
from l0lab import Setup, run_scenario
from l0lab.programs.transcript import transcribe

COMPLETE = ExecutionInfo.COMPLETE


def asking(released):
    def scenario(sim):
        ur = sim.ur
        event = ur.enqueue_usm_fill(sim.queue(), sim.usm("device", SIZE), b"*", SIZE, event=True)
        ur.event_wait([event])
        if released:
            ur.event_release(event)
        with refused("INVALID_EVENT" if released else "UNSUPPORTED_FEATURE"):
            ur.event_set_callback(event, COMPLETE, lambda: sim.note("called"))
        if not released:
            ur.event_release(event)

    return scenario


def logged(status="UR_EXECUTION_INFO_COMPLETE", result="ERROR_UNSUPPORTED_FEATURE", released=False):
    log = Log()
    log.wait(event := log.fill(log.queue(), log.usm()))
    if released:
        log.call(log.owned.pop()[0], hEvent=event)
    callback = {"execStatus": status, "pfnNotify": STACK, "pUserData": NULL}
    log.call("EventSetCallback", result, hEvent=event, **callback)
    return log.end()


@each_adapter
@pytest.mark.parametrize("released", [False, True])
def test_a_scenario_may_ask_only_of_an_event_that_it_holds(adapter, released):
    run = run_scenario(asking(released), Setup(adapter=adapter))
    assert rules_of(run) == ["UR-USE-AFTER-RELEASE"] * released
    assert (run.ur_calls["urEventSetCallback"], run.notes) == (1, [])


@pytest.mark.parametrize(
    ("status", "notify", "result"),
    [
        (ExecutionInfo.RUNNING, dict, "UNSUPPORTED_FEATURE"),
        (ExecutionInfo.QUEUED, dict, "UNSUPPORTED_ENUMERATION"),
        (4, dict, "INVALID_ENUMERATION"),
        (COMPLETE, None, "INVALID_NULL_POINTER"),
    ],
)
def test_the_arguments_are_checked_as_the_specification_says(status, notify, result):
    with clean("v2") as rig:
        event = rig.fill(rig.queue(), rig.usm("device", SIZE), event=True)
        with refused(result):
            rig.ur.event_set_callback(event, status, notify)
        with refused("INVALID_NULL_HANDLE"):
            rig.ur.event_set_callback(None, COMPLETE, dict)
        rig.settle(event)


@each_adapter
@pytest.mark.parametrize("released", [False, True])
def test_a_log_may_ask_only_of_an_event_that_it_holds(adapter, released, tmp_path):
    run = replay_text(tmp_path, logged(released=released), adapter=adapter)
    assert [error.rule for error in run.errors] == ["UR-USE-AFTER-RELEASE"] * released
    assert bool(run.findings) is released
    assert "urEventSetCallback" not in run.not_modelled


@pytest.mark.parametrize(
    ("status", "result", "differs"),
    [
        ("UR_EXECUTION_INFO_QUEUED", "ERROR_UNSUPPORTED_ENUMERATION", False),
        ("unknown enumerator", "ERROR_INVALID_ENUMERATION", False),
        ("UR_EXECUTION_INFO_QUEUED", "ERROR_UNSUPPORTED_FEATURE", True),
        ("UR_EXECUTION_INFO_COMPLETE", "SUCCESS", True),
    ],
)
def test_a_replay_reads_the_status_and_compares_the_result(status, result, differs, tmp_path):
    run = replay_text(tmp_path, logged(status, result))
    assert rules_of(run) == ["REPLAY-RESULT-DIFFERS"] * differs


def test_a_timeline_shows_the_call(tmp_path):
    run_scenario(asking(False), Setup(timeline=tmp_path / "trace.json"))
    slices = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [each.get("name") for each in slices].count("urEventSetCallback") == 1


@pytest.mark.parametrize("released", [False, True])
def test_a_transcript_makes_the_call_again(released):
    _, program = transcribe(lambda setup: run_scenario(asking(released), setup), Setup())
    assert "ur.event_set_callback(e0, ExecutionInfo.COMPLETE, work0)" in program.text()
    assert rules_of(run_scenario(program.scenario())) == ["UR-USE-AFTER-RELEASE"] * released


@pytest.mark.parametrize(
    ("waits", "calls", "problem"),
    [(True, 1, None), (False, 1, "before its command"), (True, 2, "again"), (True, 0, "never")],
)
def test_an_adapter_that_takes_one_calls_it_once_and_in_time(monkeypatch, waits, calls, problem):
    def set_callback(event, status, notify):
        if waits:
            event.context.backend.wait([event])
        for _ in range(calls):
            notify()

    def scenario(sim):
        event = sim.ur.enqueue_usm_fill(sim.queue(), sim.usm("host", SIZE), b"*", SIZE, event=True)
        sim.ur.event_set_callback(event, COMPLETE, lambda: sim.note("called"))
        sim.ur.event_release(event)

    monkeypatch.setattr("adapter.api.handles.Event.set_callback", set_callback)
    run = run_scenario(scenario, Setup(adapter="v2"))
    assert (rules_of(run), len(run.notes)) == (["UR-CALLBACK"] * bool(problem), calls)
    assert problem is None or problem in run.findings[0].message
