"""Each command on someone's own build, also with a sanitizer in it."""

import json
import re
import sys
from pathlib import Path

import pytest
from build_rig import line_of, make_build
from cli_rig import BLOCKING, EXAMPLE, report, shell

PROGRAM = sys.executable, Path(__file__).parents[1] / "native/ur_program.py", "2026.2.1"
FLUSHES = """
import time

def scenario(sim):
    def work(queue):
        sim.ur.enqueue_usm_fill(queue, sim.usm("device", 2**24), b"*", 2**24)
        sim.ur.queue_flush(queue)

    threads = [sim.host.spawn(work, queue) for queue in (sim.queue(), sim.queue())]
    for thread in threads:
        sim.host.join(thread)
    time.sleep(0.2)  # The sanitizer cleans up after a thread only once that has really ended.
"""


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    return make_build(tmp_path_factory.mktemp("build"))


def lines_in(data):
    return [(each["rule"], each["adapter_source"]["line"]) for each in data["findings"]]


@pytest.mark.parametrize(
    ("tool", "fault", "rule"),
    [("address", "freed", "SANITIZER-MEMORY"), ("thread", "race", "SANITIZER-THREAD")],
)
def test_a_sanitizers_report_is_a_finding(here, tool, fault, rule):
    make_build(here, f"-fsanitize={tool}")
    (here / "s.py").write_text(FLUSHES)
    for given, expected in ((fault, [(rule, line_of(fault))]), ("none", [])):
        run = shell(f"l0sim run s.py --adapter ./lib:v2 --env FAULT={given} --json -")
        assert (run.returncode, lines_in(json.loads(run.stdout))) == (len(expected), expected)


@pytest.mark.parametrize("fault", ["none", "nap", "compute", "lock"])
def test_under_exec_only_a_deadlock_is_one(execute, build, fault):
    options = "--adapter", build, "--grace", "0.2", f"--env=FAULT={fault}"
    run = execute(*options, "--", *PROGRAM, "flushing")
    expected = [("HOST-DEADLOCK", line_of("lock"))] * (fault == "lock")
    assert (run.status, lines_in(run.report)) == (len(expected), expected)


def test_under_exec_a_sanitizers_report_is_a_finding(execute, tmp_path):
    sanitized = make_build(tmp_path, "-fsanitize=address")
    run = execute("--adapter", sanitized, "--env=FAULT=freed", "--", *PROGRAM, "flushing")
    assert lines_in(run.report) == [("SANITIZER-MEMORY", line_of("freed"))]


def test_repro_says_whether_a_build_has_each_bug(build):
    live = "native-event-null-properties"
    text = " ".join(shell(f"l0sim repro {BLOCKING} {live} --adapter {build}").stdout.split())
    assert (f"free of it {BLOCKING}" in text, f"has the bug {live}" in text) == (True, True)


def test_repro_compares_two(build):
    assert report("repro", BLOCKING, "--before", "intel:2025.2.2", "--after", build)[0] == 0
    assert report("repro", BLOCKING, "--before", build, "--after", "intel:2025.2.2")[0] == 1


def test_diff_explore_and_bench(build):
    assert report("diff", EXAMPLE, "--adapter", "intel:2026.2.1", "--adapter", build)[0] == 0
    assert report("explore", EXAMPLE, "--adapter", build, "--schedules", 2)[0] == 0
    run = shell(f"l0sim bench pooling --adapter {build}:v2 --workload steady")
    assert (run.returncode, "\nsteady " in run.stdout) == (0, True)


def test_a_build_is_gated_by_its_counts_wherever_it_lies(here, build):
    words = "bench", "pooling", "--workload=sycl-stencil", "--no-sweep", "--pool=keyed-lifo"
    status, earlier = report(*words, f"--adapter={build}:v2", "--adapter=v2")
    real, _, _, model = earlier["results"]
    counts = "peak_events", "peak_pools", "peak_mappings", "driver_calls_per_command"
    assert (status, model["strategy"]) == (0, "queue-pools")
    assert [real[key] for key in counts] == pytest.approx([model[key] for key in counts], rel=0.02)
    make_build(here)
    for calls, regressions in (100, 0), (1, 1):
        real["driver_calls_per_command"] = calls
        (here / "old.json").write_text(json.dumps(earlier))
        status, now = report(*words, "--adapter=./lib:v2", "--adapter=v2", "--baseline=old.json")
        assert (status, len(now["baseline"]["regressions"])) == (regressions, regressions)


def test_a_build_that_chose_its_adapter_says_which(build):
    for ending, chosen in ("", ["v1"]), (":v2", []):
        unchecked = report("run", EXAMPLE, "--adapter", f"{build}{ending}")[1]["not_checked"]
        assert re.findall(r"as it chose (\w+)", " ".join(unchecked)) == chosen


def test_a_sanitizer_in_the_adapter_alone_works_too(here):
    make_build(here, of_the_adapter=["-fsanitize=address"])
    (here / "s.py").write_text(FLUSHES)
    for fault, expected in ("freed", [("SANITIZER-MEMORY", line_of("freed"))]), ("none", []):
        run = shell(f"l0sim run s.py --adapter ./lib:v2 --env FAULT={fault} --json -")
        assert lines_in(json.loads(run.stdout)) == expected
