"""A finding's places, sides, objects and blame, in each output."""

import json
import sys
from pathlib import Path

import pytest
from attrs import evolve
from cli_rig import l0sim, report
from log_rig import replay_text, text_of

from l0lab import Setup, run_scenario
from l0lab.reports.text import render_finding
from l0sim import Call, Frame, Location, Rule, Stack

MINE = Rule("MINE", "error", "A test's own", blame="program")
TWO_SIDES = """from l0sim import Call, Rule, Side
def scenario(sim):
    queue = sim.queue()
    first = Side("made", queue.origin)
    rule = Rule("MINE", "error", "A test's own", blame={blame!r})
    call = Call("urQueueFinish", queue, (__file__, 6))
    sim.machine.findings.add(rule, call, "it broke", "So it did.", first, objects=[sim.context])
"""


class NativeStack(Stack):
    adapter_source = None
    source = Location("app.cpp", 7)
    frames = (Frame("libur_loader.so", 0x40), Frame("app", 0x10, "main", source))
    ends_in_the_program = False

    def __str__(self):
        return "app.cpp:7"


@pytest.fixture
def script(here, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def script(blame):
        (path := here / "mine.py").write_text(TWO_SIDES.format(blame=blame))
        return path

    return script


def test_json_has_them_as_data_and_no_path_of_this_machine(script):
    (finding,) = report("run", script("adapter"))[1]["findings"]
    (side,) = finding["sides"]
    assert (finding["source"], finding["blame"]) == ({"file": "mine.py", "line": 6}, "adapter")
    assert (finding["objects"], finding["stack"]) == (["context[0]", "queue[0]"], [])
    assert side == {
        "role": "made",
        "call": "urQueueCreate(context[0])",
        "place": "mine.py:3",
        "source": {"file": "mine.py", "line": 3},
        "stack": [],
        "adapter_source": None,
        "access": None,
    }
    assert finding["details"] == ["So it did.", f"It was made by {side['call']} at mine.py:3."]


def test_the_text_says_whose_fault_it_is_only_where_that_is_known(script):
    assert "  blame: the SYCL runtime\n" in l0sim("run", script("runtime")).stdout
    assert "blame:" not in l0sim("run", script("unknown")).stdout


def test_the_timeline_has_the_blame_and_the_objects(script):
    l0sim("run", script("adapter"), "--timeline", "t.json")
    events = json.loads(Path("t.json").read_text())["traceEvents"]
    (mark,) = (event["args"] for event in events if event["name"] == "error MINE")
    assert (mark["blame"], mark["objects"]) == ("adapter", "context[0], queue[0]")


def test_a_stack_is_frames_in_json_and_a_backtrace_in_the_text():
    def scenario(sim):
        sim.machine.findings.add(MINE, Call("urQueueFinish", None, NativeStack()), "it broke")

    (finding,) = run_scenario(scenario, Setup()).findings
    data, source = finding.as_data(), {"file": "app.cpp", "line": 7}
    assert (data["details"], data["source"]) == ([], source)
    assert [frame.pop("is_users") for frame in data["stack"]] == [False, False]
    assert data["stack"] == [
        {"module": "libur_loader.so", "offset": 0x40, "function": "", "source": None},
        {"module": "app", "offset": 0x10, "function": "main", "source": source},
    ]
    assert render_finding(finding).splitlines()[2:] == [
        "  Backtrace of the call:",
        "    #0 libur_loader.so+0x40",
        "    #1 main (app.cpp:7)",
        "  blame: the program",
    ]


@pytest.mark.parametrize(
    ("log", "blames"),
    [
        ("ur-basic_2026.2.1-v1_tracing-layer.log", ["program", "adapter"]),
        ("dpctl_2026.2.1-v1_tracing-layer.log", ["unknown", "adapter"]),
        ("short-tail.log", ["unknown", "adapter"]),
    ],
)
def test_a_program_is_not_blamed_for_calls_that_may_be_its_runtimes(tmp_path, log, blames):
    def find_two(machine, ur):
        for blame in ("program", "adapter"):
            machine.findings.add(evolve(MINE, blame=blame), None, "it broke", cause=blame)
        machine.findings.add(MINE, None, "a check has judged it", blame="program")

    run = replay_text(tmp_path, text_of(log), observers=(find_two,))
    assert [finding.blame for finding in run.findings if finding.rule == "MINE"] == [
        *blames,
        "program",
    ]
