"""Known findings, and the options that change one run: faults and pedantry."""

import json
import re

import pytest
from click.testing import CliRunner

from l0lab import Setup, run_scenario
from l0lab.cli import main
from l0lab.running.suppressions import load_suppressions
from l0sim import InputError

ENTRY = 'format = 1\n[[suppress]]\nrule = "ZE-MEM-RACE"\nreason = "known"\n'
SCRIPT = """\
def scenario(sim):
    first, second = sim.usm("shared", 64), sim.usm("shared", 64)
    queues = sim.queue(), sim.queue()
    sim.ur.enqueue_usm_fill(queues[0], first, b"x", 64)
    sim.ur.enqueue_usm_memcpy(queues[1], second, first, 64)
"""
HIDDEN_EVENT = """\
def scenario(sim):
    context = sim.ze.context_create()
    pool = sim.ze.event_pool_create(context, 1, flags=0)
    event = sim.ze.event_create(pool, 0)
    sim.ze.event_host_signal(event)
    sim.ze.event_destroy(event)
    sim.ze.event_pool_destroy(pool)
    sim.ze.context_destroy(context)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "race.py").write_text(SCRIPT)
    return tmp_path


def run(*options):
    result = CliRunner().invoke(main, ["run", "race.py", *options])
    return result.exit_code, " ".join(result.output.split())


@pytest.mark.parametrize(
    ("keys", "matches"),
    [
        ("", True),
        ('message = "the copy in list[?], *"', True),
        ('message = "the fill in *"', False),
        ('location = "race.py:5"', True),
        ('location = "race.py:4"', False),
    ],
)
def test_an_entry_sets_aside_what_it_matches(folder, keys, matches):
    (folder / "known.toml").write_text(ENTRY + keys)
    status, output = run("--suppress", "known.toml", "--json", "report.json")
    report = json.loads((folder / "report.json").read_text())
    assert status == len(report["findings"]) == len(report["unused_suppressions"]) == (not matches)
    assert [finding["reason"] for finding in report["suppressed"]] == ["known"] * matches
    assert ("clean (1 suppressed)" if matches else "matched nothing") in output


def test_a_known_line_does_not_hide_a_new_one(folder):
    def scenario(sim):
        memory = sim.usm("device", 1)
        sim.host.read(memory, 1)
        sim.host.read(memory, 1)

    before = run_scenario(scenario)
    known, new = before.findings[0].locations
    for glob, left in ((known, new), (new, known), ("test_suppressions.py:*", None)):
        text = ENTRY.replace("RACE", "ACCESS") + f'location = "{glob}"'
        (folder / "known.toml").write_text(text)
        after = run_scenario(scenario, Setup(suppress="known.toml"))
        assert [found.locations for found in after.findings] == [[left]] * bool(left)
        assert after.suppressed


@pytest.mark.parametrize(
    "key", ['location = "race.py:1?"', 'message = "*by urEnqueueUSMFill(queue[0])*"']
)
@pytest.mark.parametrize("new_leaks", [0, 1])
def test_a_new_leak_shows_behind_ten_known_lines(folder, key, new_leaks):
    leak = '    sim.ur.enqueue_usm_fill({}, sim.usm("device", 1), b"x", 1, event=True)\n'
    head = "def scenario(sim):\n    old, new = sim.queue(), sim.queue()\n" + "\n" * 7
    (folder / "race.py").write_text(head + leak.format("old") * 10 + leak.format("new") * new_leaks)
    (folder / "known.toml").write_text(ENTRY.replace("ZE-MEM-RACE", "UR-LEAK") + key)
    status, output = run("--suppress", "known.toml")
    assert (status, "race.py:20" in output) == (new_leaks, bool(new_leaks))


def test_one_race_does_not_hide_behind_another(folder):
    again = SCRIPT.partition("\n")[2].replace("second", "third")
    (folder / "race.py").write_text(SCRIPT + again)
    assert run()[1].count("error ZE-MEM-RACE") == 2
    (folder / "known.toml").write_text(ENTRY + 'message = "*64 bytes at shared[0],*"')
    status, output = run("--suppress", "known.toml")
    assert (status, output.count("error ZE-MEM-RACE"), "race.py:9" in output) == (1, 1, True)


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        ("HOST-DEADLOCK", "(lock := sim.host.lock()).acquire(); lock.acquire()"),
        ("SCENARIO-EXPECTATION", "assert not sim.queue()"),
    ],
)
def test_a_known_finding_that_ends_the_run_leaves_no_verdict(folder, rule, line):
    (folder / "race.py").write_text(f"def scenario(sim):\n    {line}\n")
    (folder / "known.toml").write_text(ENTRY.replace("ZE-MEM-RACE", rule))
    status, output = run("--suppress", "known.toml")
    assert (status, "ended early" in output, "clean" in output) == (0, True, False)


def test_a_race_in_a_loop_is_one_finding(folder):
    body = SCRIPT.partition("\n")[2].replace("    ", "        ")
    (folder / "race.py").write_text(f"def scenario(sim):\n    for _ in range(5):\n{body}")
    assert re.findall(r"error ZE-MEM-RACE at [\d.]+ \w+, (\d) times", run()[1]) == ["5"]


def test_a_file_from_windows_reads_the_same(folder):
    (folder / "known.toml").write_bytes(ENTRY.replace("\n", "\r\n").encode("utf-8-sig"))
    assert [entry.reason for entry in Setup(suppress="known.toml").suppress.entries] == ["known"]


BAD_FILES = {
    "format = 1`, found none": ENTRY.removeprefix("format = 1").encode(),
    "found 2": ENTRY.replace("1", "2").encode(),
    "needs its `reason`": ENTRY.replace("known", " ").encode(),
    "needs its `message`": (ENTRY + "message = 3").encode(),
    "Did you mean location": (ENTRY + 'locaton = "a"').encode(),
    "starts with [[suppress]]": b"format = 1\n[suppress]",
    "save it as UTF-8": ENTRY.encode("utf-16"),
    "limit of 1 MiB": b"#" * 2**21,
    "nests too deeply": b"a = " + b"[" * 5000,
    "line 1": b"format 1",
}


@pytest.mark.parametrize("message", BAD_FILES)
def test_a_bad_file_is_refused(folder, message):
    (folder / "known.toml").write_bytes(BAD_FILES[message])
    with pytest.raises(InputError, match=re.escape(message)):
        load_suppressions("known.toml")


def test_a_fault_reaches_the_scenario_or_gets_a_note(folder):
    status, output = run("--fault", "out-of-device-memory:1:zeMemAllocShared")
    assert status == 1
    assert "OUT_OF_DEVICE_MEMORY" in output
    assert "again: l0sim run race.py --fault out-of-device-memory:1:zeMemAllocShared" in output
    assert "stall:3 never happened. This run had 2 points" in run("--fault", "stall:3")[1]
    assert "ZE-ENGINE-STALLED" in run("--fault", "stall:2")[1]
    assert run("--fault", "stall")[0] == 2


def test_pedantry_adds_warnings(folder):
    (folder / "race.py").write_text(HIDDEN_EVENT)
    assert "schedule: clean" in run()[1]
    status, output = run("--pedantic")
    assert (status, "warning ZE-EVENT-HOST-VISIBLE" in output) == (0, True)
