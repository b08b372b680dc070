"""The program's own reads and writes, in a program in C."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from c_rig import built

from l0lab.native.execution import execute
from l0lab.running.setup import Setup
from l0sim import Watch
from l0sim.native.watch import gaps
from l0sim.native.watch.board import Stop

SOURCE = Path(__file__).with_name("host_stories.c")
OPTIONS = "-O1", "-rdynamic"
HAS_AVX2 = " avx2 " in Path("/proc/cpuinfo").read_text()


@cache
def marked(words):
    """Return the lines that end with those words, by the next story to end."""
    stories, lines, name = {}, [], None
    for number, line in enumerate(SOURCE.read_text().splitlines(), 1):
        if story := re.match(r"(?:__attr\S+ )?void (\w+)\(void\)", line):
            name = story[1]
        lines += [number] * line.endswith(f"// {words}")
        if name and line == "}":
            stories[name], lines, name = lines, [], None
    return {name: lines for name, lines in stories.items() if lines}


def run(*words, options=OPTIONS, **setup):
    return execute([str(built(SOURCE.name, *options)), *words], Setup(**setup))


def errors(execution):
    findings = (each for each in execution.run.findings if each.severity == "error")
    return sorted({(each.rule, each.source.line) for each in findings})


def gaps_of(execution):
    return [each for each in execution.run.coverage.not_checked if each.startswith("the program's")]


@pytest.mark.parametrize("story", [s for s in marked("races") if s != "abort_on_a_stale_value"])
def test_each_race_is_at_its_line_and_the_twin_is_clean(story):
    if story == "use_masks" and not HAS_AVX2:
        pytest.skip("needs AVX2")
    wrong, right = run(story), run(story, "right")
    assert errors(wrong) == [("ZE-MEM-RACE", line) for line in marked("races")[story]]
    assert {each.blame for each in wrong.run.findings} == {"program"}
    assert (right.status, errors(right), gaps_of(right)) == (0, [], [])


@pytest.mark.parametrize("schedule", ["eager", "lazy"])
@pytest.mark.parametrize("story", ["read_before_the_wait", "race_with_a_host_function"])
def test_the_timing_makes_no_difference(story, schedule):
    assert errors(run(story, schedule=schedule)) == [("ZE-MEM-RACE", *marked("races")[story])]


@pytest.mark.parametrize(
    ("story", "gap"),
    [
        ("use_files", None),
        ("give_the_driver_guarded_arguments", None),
        ("block_in_a_thread", None),
        ("change_plain_memory_validly", None),
        ("read_past_what_is_used", gaps.PARTLY),
        ("hammer_a_neighbour", gaps.HOT),
        ("scan_with_a_string_instruction", gaps.OPAQUE),
        ("protect_usm", gaps.STOPPED[Stop.PROTECTED]),
        ("use_a_timer_thread", gaps.STOPPED[Stop.MASKED_THREADS]),
    ],
)
def test_a_valid_program_works_and_the_report_says_what_was_not_seen(story, gap):
    valid = run(story)
    assert (valid.status, errors(valid), gaps_of(valid)) == (0, [], [gap] if gap else [])


def test_a_loop_that_races_is_not_watched_to_its_end():
    assert gaps_of(run("loop_over_busy_memory")) == [gaps.RACED]


def test_watching_needs_no_privilege():
    """Root may install a filter that others may not, unless it gives up its capabilities."""
    drop = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.getuid() == 0)
    if drop and not shutil.which(drop[0]):
        pytest.skip("needs setpriv")
    program, story = str(built(SOURCE.name, *OPTIONS)), "make_system_calls"
    command = [*drop, sys.executable, "-m", "l0lab", "exec", "--json=-", program, story]
    report = json.loads(subprocess.run(command, capture_output=True, timeout=300).stdout)
    assert [each["source"]["line"] for each in report["findings"]] == marked("races")[story]


def test_a_crash_is_still_reported():
    assert errors(run("crash")) == [("PROGRAM-CRASHED", *marked("crashes")["crash"])]
    story = "crash_under_a_handler"
    assert errors(run(story)) == [("PROGRAM-CRASHED", *marked("aborts")[story])]


def test_a_program_that_dies_of_its_race_has_the_race_reported():
    [line] = marked("races")["abort_on_a_stale_value"]
    aborted = run("abort_on_a_stale_value")
    assert errors(aborted) == [("PROGRAM-CRASHED", line), ("ZE-MEM-RACE", line)]
    assert gaps_of(aborted) == []


def test_a_use_after_free_is_seen():
    [line] = marked("is freed")["use_freed_memory"]
    assert [each[1] for each in errors(run("use_freed_memory"))] == [line]
    assert errors(run("use_freed_memory", "right")) == []


def test_no_report_shows_the_address_of_plain_memory():
    [finding] = run("race_two_copies_on_plain_memory").run.findings
    assert not re.search(r"[\d,]{9}", repr(finding))


def test_the_watch_can_be_switched_off():
    unwatched = run("read_before_the_wait", skipped_checks=[Watch.HOST])
    assert errors(unwatched) == []
    assert "what the program itself reads and writes" in unwatched.run.coverage.not_checked


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_program_with_a_sanitizer_is_left_alone(sanitizer):
    options = *OPTIONS, f"-fsanitize={sanitizer}"
    try:
        built(SOURCE.name, *options)
    except subprocess.CalledProcessError:
        pytest.skip("the compiler has no such sanitizer")
    valid = run("call_the_c_library", "right", options=options)
    assert (valid.status, errors(valid)) == (0, [])
    assert gaps_of(valid) == [gaps.STOPPED[Stop.SANITIZED]]
