"""`diff`, `bisect`, and the presets against the binaries."""

import json
import re
import subprocess
import sys
from itertools import combinations_with_replacement
from pathlib import Path

import pytest
from click.testing import CliRunner

from adapter.intel.releases import RELEASES
from l0lab.cli import main
from l0lab.compare.agreement import compare_on_program, parts_in_freed_memory
from l0lab.compare.bisection import find_span

LOG = str(Path(__file__).parents[2] / "examples/mixed-kinds-2025.0.3.log")
FINDINGS = Path(__file__).parents[2] / "benchmarks/findings.py"
SEEDS = range(60)
TWO_WAITS = """
def scenario(sim):
    ur, queues, memory = sim.ur, [sim.queue() for _ in range(3)], sim.usm("host", 64)
    events = [ur.enqueue_usm_fill(queues[n], memory + 8 * n, b"1", 8, event=True) for n in (0, 1)]
    order = -1 if "@" in ur.adapter else 1
    ur.enqueue_usm_fill(queues[2], memory, b"2", 64, wait=events[::order])
    ur.queue_finish(queues[2])
    for event in events:
        ur.event_release(event)
"""


def l0sim(*words):
    result = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
    return result.exit_code, result.stdout if result.exit_code < 2 else result.stderr


def diff(target, left, right, *words):
    return l0sim("diff", target, "--adapter", left, "--adapter", right, *words)


@pytest.mark.parametrize("adapter", ["v1", "v2"])
def test_a_preset_makes_the_calls_of_its_release(adapter):
    comparisons = [compare_on_program(seed, adapter, "2026.2.1") for seed in SEEDS]
    # glibc may abort the binary for a corrupt heap, and its calls are then lost.
    assert min(each.shared for each in comparisons if each.sides[1].calls) > 10
    different = [seed for seed in SEEDS if not comparisons[seed].same]
    assert [seed for seed in different if not parts_in_freed_memory(comparisons[seed])] == []
    assert len(different) <= len(SEEDS) // 10


def test_an_error_of_a_generated_program_is_traced_to_its_defect_or_listed(tmp_path):
    def trace():
        words = [FINDINGS, "--adapter", "v2", "--seconds", "1", "--keep", tmp_path]
        done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
        return done.returncode, done.stdout

    status, text = trace()
    assert status == 0
    assert "batch-not-submitted-for-immediate-queue (first seed 0)" in text
    (tmp_path / "2026.2.1-v2.json").write_text(json.dumps([[], ["ZE-QUEUE-ORDINAL"]]))
    status, text = trace()
    assert status == 1
    assert "unexplained ZE-QUEUE-ORDINAL: seeds 1" in text


def test_diff_shows_the_call_that_the_fix_added():
    status, text = diff("blocking-copy-left-in-batch", "intel:2025.2.2", "intel:2025.3.0")
    assert status == 1
    added = text.partition("+++ intel:2025.3.0\n")[2].splitlines()
    assert added[0].startswith("+ urEnqueueUSMMemcpy(queue[0]) at blocking_copy_left_in_batch.py:")
    assert added[1] == "+     zeCommandQueueSynchronize(ze_queue[1])"


def test_diff_of_a_log_tells_the_preset_from_the_plain_adapter():
    status, text = diff(LOG, "v1@2025.0.3", "intel:2025.0.3")
    assert (status, "make the same" in text) == (0, True)
    status, text = diff(LOG, "v1", "intel:2025.0.3", "--json", "-")
    report = json.loads(text)
    assert (status, report["format"], report["same"]) == (1, 1, False)
    assert [side["adapter"] for side in report["sides"]] == ["v1", "intel:2025.0.3"]
    assert report["sides"][0]["after"][0]["location"].startswith("mixed-kinds-2025.0.3.log:")


def test_diff_sees_the_order_of_a_wait_list(tmp_path):
    (script := tmp_path / "app.py").write_text(TWO_WAITS)
    status, text = diff(script, "v1", "v1@2026.2.1", "--json", "-", "--context", 0)
    left, right = (side["after"] for side in json.loads(text)["sides"])
    assert status == 1
    assert left[0]["call"].endswith("wait=[ze_event[0], ze_event[1]])")
    assert right[0]["call"].endswith("wait=[ze_event[1], ze_event[0]])")
    assert diff(script, "v1", "intel:2026.2.1")[0] == 0


def test_diff_of_a_crash_ends_where_the_crash_is():
    status, text = diff("native-event-null-properties", "v1", "intel:2026.2.1")
    assert status == 1
    assert "+ makes no more calls" in text
    assert "UR-CRASH" in text


@pytest.mark.parametrize(
    ("name", "first", "last", "fixed"),
    [
        ("event-cache-mixed-kinds", "2025.0.0", "2025.0.3", "2025.0.4"),
        ("blocking-copy-left-in-batch", "2025.0.0", "2025.2.2", "2025.3.0"),
        ("native-event-null-properties", "2025.0.0", "2026.2.1", None),
    ],
)
def test_bisect_finds_the_boundary(name, first, last, fixed):
    status, text = l0sim("bisect", name, "--json", "-")
    report = json.loads(text)
    found = report["first_faulty"], report["last_faulty"], report["fixed_in"]
    assert (status, found) == (1, (first, last, fixed))
    assert len(report["tried"]) <= 8


def test_bisect_says_what_it_found():
    status, text = l0sim("bisect", "native-event-null-properties")
    assert status == 1
    assert len(re.findall(r"^2026\.2\.1\b", text, re.MULTILINE)) == 1
    assert text.endswith("last faulty:  2026.2.1 (the newest; not fixed)\n")
    assert "again: l0sim run native-event-null-properties --adapter intel:2026.2.1:v1" in text


def test_every_run_of_releases_is_found_and_none_is_tried_twice():
    for low, high in [*combinations_with_replacement(range(len(RELEASES)), 2), (1, 0)]:
        faulty, tried = RELEASES[low : high + 1], []

        def is_faulty(release, faulty=faulty, tried=tried):
            tried.append(release)
            return release in faulty

        assert find_span(RELEASES, is_faulty) == ((faulty[0], faulty[-1]) if faulty else None)
        assert len(tried) == len(set(tried))
        if {RELEASES[0], RELEASES[-1]} & set(faulty):
            assert len(tried) <= 9


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["diff", LOG, "--adapter", "v1"], "give --adapter twice"),
        (["diff", "nothing", "--adapter", "v1", "--adapter", "v2"], "unknown entry or file"),
        (["diff", LOG, "--adapter", "v1", "--adapter", "v3"], "intel:RELEASE"),
        (["bisect", LOG, "--rule", "ZE-GROWT"], "Did you mean ZE-GROWTH"),
        (["bisect", LOG, "--json", LOG], "is an input"),
    ],
)
def test_bad_usage_exits_with_2(words, message):
    status, text = l0sim(*words)
    assert status == 2
    assert message in text


def test_two_runs_that_died_are_not_the_same(here):
    (here / "dies.py").write_text("import os\n\ndef scenario(sim):\n    os.kill(os.getpid(), 9)\n")
    result = CliRunner().invoke(main, ["diff", "dies.py", *["--adapter=intel:2026.2.1"] * 2])
    assert (result.exit_code, result.stdout.count("died, and its calls are not known")) == (1, 2)
