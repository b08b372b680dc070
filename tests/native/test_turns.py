"""A schedule that makes choices also orders the threads of a native program."""

import json
import re

import pytest
from c_rig import built
from cli_rig import l0sim

from l0lab.native.execution import execute
from l0lab.running.setup import Setup


def run_under(schedule, *story):
    run, status, *_ = execute([str(built("turns.c")), *story], Setup(schedule=schedule))
    assert status == 0
    return run


def errors_under(schedule, *story):
    return [error.rule for error in run_under(schedule, *story).errors]


def search(*options, story):
    found = l0sim("explore", "--json=-", *options, "--", str(built("turns.c")), *story)
    return json.loads(found.stdout)


def test_a_search_finds_the_one_order_that_fails_and_its_token_repeats_it():
    token = search(story=["publish"])["failure"]["token"]
    assert re.match(r"t1:(.*-)?o", token)
    assert [errors_under(token, "publish") for _ in range(10)] == [["ZE-MEM-RACE"]] * 10
    assert errors_under(token, "publish", "right") == errors_under("t1:0", "publish") == []


def test_no_order_fails_the_twin():
    found = search("--strategy=exhaustive", "--bound=1", story=["publish", "right"])
    assert (found["failure"], found["exhausted"]) == (None, True)


def test_an_exhaustive_search_tries_each_other_thread():
    found = search("--strategy=exhaustive", "--bound=1", story=["overtake"])
    assert found["failure"]["token"].startswith("t1:o")


def test_a_failure_that_real_time_brought_about_gets_a_token_that_orders_the_threads():
    token = search(story=["overtake-a-sleeper"])["failure"]["token"]
    assert token.startswith("t1:o")


def test_a_seed_gives_one_order_also_to_the_children_of_threads(capfd):
    def order_under(schedule):
        run_under(schedule, "family")
        return capfd.readouterr().out

    orders = [{order_under(f"random:{seed}") for _ in range(3)} for seed in range(4)]
    assert [len(each) for each in orders] == [1] * 4
    assert len(set.union(*orders)) > 2
    assert order_under("t1:0") == "a" * 8 + "b" * 8 + "c" * 8 + "d" * 8


@pytest.mark.parametrize("story", ["poll", "call", "timeout"])
@pytest.mark.parametrize("schedule", ["t1:0", "pct:1:10", "pct:2:10", "random:1"])
def test_a_thread_that_waits_for_another_does_not_keep_it_from_its_turn(schedule, story):
    assert errors_under(schedule, story) == []


@pytest.mark.parametrize("story", ["spin", "doze", "crowd"])
def test_threads_that_cannot_be_ordered_hold_nothing_up_and_the_report_says_so(story):
    assert errors_under("timed", story) == []
    run = run_under("t1:0", story)
    assert not run.errors
    assert any("left to chance" in gap for gap in run.coverage.not_checked)


def test_a_search_can_skip_a_check():
    found = search("--skip-check=host", "--strategy=random", "--no-shrink", story=["publish"])
    assert "--skip-check host" in found["kinds"][0]["again"]
