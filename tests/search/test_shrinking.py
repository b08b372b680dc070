"""Failures come out as short scenarios that fail with the defect and pass without it."""

import gzip
import re
from pathlib import Path

import pytest

from l0lab.catalogue import entries
from l0lab.programs.folding import fold
from l0lab.programs.lines import parse, render, without
from l0lab.programs.shrinking import Shrinker, _renumbered

ROOT = Path(__file__).parents[2]
BLOCKING = "blocking-copy-left-in-batch"


def shrunk(l0sim, defect, *words):
    status, report = l0sim("explore", *words, "--defect", defect)
    failure = report["failure"]
    assert status == 1
    assert Path(failure["scenario_file"]).read_text() == failure["scenario"]
    status, again = l0sim("run", failure["scenario_file"], "--defect", defect)
    assert failure["findings"][0]["rule"] in {finding["rule"] for finding in again["findings"]}
    assert (status, l0sim("run", failure["scenario_file"])[0]) == (1, 0)
    return failure["scenario"].splitlines()


def test_three_hundred_rounds_become_a_loop(l0sim):
    log = ROOT / "examples/mixed-kinds-2025.0.3.log"
    lines = shrunk(l0sim, "event-cache-mixed-kinds", log, "--env=UR_L0_USE_DRIVER_INORDER_LISTS=1")
    assert len(lines) <= 25
    assert sum("for _ in range(" in line for line in lines) == 1


def test_a_blocking_copy_among_five_thousand_calls(l0sim, tmp_path):
    def log(name):
        return gzip.decompress((ROOT / f"tests/data/{name}.log.gz").read_bytes()).decode()

    noise = [log(f"random-v1-{kind}-{n}") for kind in ("immediate", "flags") for n in (1, 2)] * 2
    parts = [*noise, log("blocking-busy-2025.2.2"), *noise]
    # The programs came from several processes, which each had their own address for the device.
    (path := tmp_path / "long.log").write_text("".join(map(on_one_device, parts)))
    assert path.read_text().count("<--- ") > 5000
    lines = shrunk(l0sim, BLOCKING, path)
    assert len(lines) <= 25
    assert sum("enqueue" in line for line in lines) == 2


def on_one_device(log):
    return log.replace(log.partition(".hDevice = ")[2].partition(",")[0], "0xd0")


def test_a_generated_program(l0sim):
    assert len(shrunk(l0sim, BLOCKING, "--generate")) <= 15


@pytest.mark.parametrize("name", [e.name for e in entries().values() if e.timing_dependent])
def test_each_timing_dependent_entry_is_found_and_replayed(l0sim, name):
    status, report = l0sim("explore", name, "--defect", name, "--no-shrink")
    failure = report["failure"]
    assert status == 1
    status, again = l0sim("run", name, "--defect", name, "--schedule", failure["token"])
    assert (status, again["findings"]) == (1, failure["findings"])
    assert l0sim("explore", name, "--schedules=10")[0] == 0


def test_an_earlier_scenario_is_not_overwritten(l0sim):
    Path("shrunk_scenario.py").write_text("mine")
    report = l0sim("explore", BLOCKING, "--defect", BLOCKING)[1]
    assert report["failure"]["scenario_file"] == "shrunk_scenario_2.py"
    assert Path("shrunk_scenario.py").read_text() == "mine"


def test_a_name_takes_its_users_with_it_and_leaves_wait_lists():
    lines = parse("a = f()\nb = g(wait=[a])\nc = g(wait=[a, b])\nfor _ in x:\n    h(a)\nk(c)")
    assert render(without(lines, lines[:1])) == "b = g()\nc = g(wait=[b])\nk(c)\n"


def test_only_a_block_whose_names_stay_inside_is_folded():
    rounds = "".join(f"e{n} = f(q0)\ng(e{n})\n" for n in range(4))
    assert render(fold(parse(rounds))) == "for _ in range(4):\n    e0 = f(q0)\n    g(e0)\n"
    assert "for" not in render(fold(parse(rounds + "h(e1, e2)\n")))


def test_the_shrinker_keeps_just_what_the_failure_needs():
    text = "def scenario(sim):\n" + "".join(f"    step_{letter}()\n" for letter in "abcdefghij")
    shrinker = Shrinker(text, lambda candidate: "step_c" in candidate and "step_h" in candidate)
    shrinker.shrink()
    assert shrinker.text == "def scenario(sim):\n    step_c()\n    step_h()\n"


def test_a_name_that_threads_share_is_renumbered_in_its_global_statement_too():
    source = "def work7():\n    global e5\n    e5 = 1\nwork7()\nprint(e5)"
    assert render(_renumbered(parse(source))).strip() == re.sub("[57]", "0", source)


def test_a_polling_loop_a_retry_and_a_thread_that_play_no_part_go():
    text = """
def scenario(sim):
    for _ in range(9):
        if sim.done():
            break
    else:
        sim.give_up()
    def body0():
        try:
            sim.first_try()
        except UrError:
            sim.needed()
    thread = sim.host.spawn(body0)
    sim.host.join(thread)
"""

    def still_runs(text):
        return "sim.needed()" in text and ("def body0" in text) == ("spawn(body0)" in text)

    shrinker = Shrinker(text, still_runs)
    shrinker.shrink()
    assert shrinker.text == "def scenario(sim):\n    sim.needed()\n"
