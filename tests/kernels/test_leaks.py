"""A SYCL program's leak is one finding at the line of its root, and its twin is clean."""

from pathlib import Path

import pytest
from cli_rig import report
from sycl_rig import adapter_option, compiled

SOURCE = Path(__file__).with_name("leaks.cpp")
NAMED = {
    number: line.partition("  // ")[2]
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
}
each_adapter = pytest.mark.parametrize("adapter", ["v1", "v2"])


@pytest.fixture
def run(execute):
    def run(adapter, *words, options=()):
        return execute(adapter_option(adapter), *options, compiled(SOURCE), *words)

    return run


def told(result):
    return [
        (found["rule"], NAMED[found["source"]["line"]], found["blame"])
        for found in result.report["findings"]
    ]


def details(finding):
    return " ".join(finding["details"])


@each_adapter
def test_independent_leaks_stay_apart_and_each_has_its_culprit(run, adapter):
    result = run(adapter, "several")
    assert told(result) == [
        ("UR-LEAK", "stream", "runtime"),
        ("UR-LEAK", "event", "unknown"),
        ("UR-LEAK", "small", "program"),
        ("UR-LEAK", "large", "program"),
    ]
    assert run(adapter, "several", "right").report["verdict"] == "clean"


def test_a_refused_launch_with_a_stream_is_one_leak_in_its_log_too(run, tmp_path):
    log, page = tmp_path / "app.log", tmp_path / "page.html"
    (native,) = run("v2", "stream", options=["--log", log, "--html", page]).report["findings"]
    assert "| q.submit([&amp;](sycl::handler &amp;h) {  // stream" in page.read_text()
    (replayed,) = report("replay", log, "--adapter", "v1")[1]["findings"]
    for found in native, replayed:
        assert (found["count"], found["blame"]) == (1, "runtime")
        assert "failed with INVALID_WORK_GROUP_SIZE" in details(found)
        kept = "queue[0], buffer[1], buffer[2], event[0], context[0], program[0], kernel[0]."
        assert kept in details(found)


@pytest.mark.parametrize(
    ("case", "adapter", "kept"),
    [
        ("buffer", "v1", "queue[0], event[0], event[1], context[0]"),
        ("graph", "v2", "queue[1], context[0]"),
        ("event", "v1", "queue[0], context[0]"),
    ],
)
def test_an_object_that_is_never_destroyed_lists_what_it_keeps(run, case, adapter, kept):
    result = run(adapter, case)
    assert told(result) == [("UR-LEAK", case, "unknown")]
    assert f"It keeps alive: {kept}" in details(result.report["findings"][0])


def test_a_queue_that_is_kept_is_named_in_a_warning(run):
    result = run("v2", "queue")
    (found,) = result.report["findings"]
    assert (result.status, NAMED[found["sides"][0]["source"]["line"]]) == (0, "queue")


def test_the_event_that_sycl_loses_in_a_valid_program_is_one_warning(run):
    result = run("v1", "async")
    assert (result.status, told(result)) == (0, [("UR-LEAK", "async", "runtime")])


def test_a_call_of_exit_excuses_objects_and_no_memory(run):
    result = run("v1", "exit")
    assert told(result) == [("UR-LEAK", "small", "program"), ("UR-LEAK", "large", "program")]
    assert any("a call of exit" in gap for gap in result.report["not_checked"])


def test_what_piles_up_until_the_end_is_shown_with_its_lines(run):
    growing, steady = run("v2", "pile"), run("v2", "pile", "right")
    piles = {
        (each["kind"], each["unit"]): (each["peak"], NAMED[each["made_by"][0]["source"]["line"]])
        for each in growing.report["live"]
        if each["piles_up"]
    }
    assert piles == {
        ("event", "objects"): (150, "pile of events"),
        ("usm", "objects"): (150, "pile of blocks"),
        ("usm", "bytes"): (150 * 1024, "pile of blocks"),
    }
    assert ("piled up" in growing.err, "piled up" in steady.err) == (True, False)
    assert growing.report["verdict"] == steady.report["verdict"] == "clean"
