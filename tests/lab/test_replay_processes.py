"""Logs that several processes wrote, with and without labels on their lines."""

import itertools
import re

import pytest
from cli_rig import l0sim
from log_rig import DATA, replay_text, rules_of, text_of

from l0lab import replay_log
from l0sim import InputError

GOOD, BAD = text_of("blocking-busy-2025.3.0.log"), text_of("blocking-busy-2025.2.2.log")


def interleaved(*logs, labels=("", "")):
    rows = itertools.zip_longest(*(log.splitlines(keepends=True) for log in logs))
    return "".join(
        f"{a}{line}" for row in rows for a, line in zip(labels, row, strict=True) if line
    )


def test_two_processes_are_named_and_each_is_replayed():
    run = replay_log(DATA / "two-processes.log.gz")
    assert (run.verdict, run.ur_calls["urContextCreate"]) == ("clean", 2)
    assert "written by two processes" in run.notes[0]
    assert "overlap" not in " ".join(run.notes)


@pytest.mark.parametrize("text", [interleaved(GOOD, BAD), GOOD + BAD], ids=["together", "in turn"])
def test_each_process_has_its_own_release_and_its_own_lines(text, tmp_path):
    (error,) = replay_text(tmp_path, text, adapter=None).errors
    line = text.splitlines()[int(error.locations[0].removeprefix("app.log:")) - 1]
    assert (".blocking = 1" in line, line in BAD) == (True, True)
    assert error.details[-1] == "In process 2 of 2."


def test_a_program_that_ran_twice_at_the_same_addresses(tmp_path):
    run = replay_text(tmp_path, GOOD * 2)
    assert (run.verdict, "two processes" in run.notes[0]) == ("clean", True)


def test_a_native_handle_that_two_runs_share_does_not_join_them(tmp_path):
    text = text_of("kept-context-leak.log")
    run = replay_text(tmp_path, text + text.replace("0x55a6", "0x5611"))
    assert (sum(error.count for error in run.errors), run.inconclusive) == (2 * 16, [])


def test_processes_with_the_same_addresses_need_labels(tmp_path):
    with pytest.raises(InputError, match="cannot be told apart"):
        replay_text(tmp_path, interleaved(GOOD, GOOD))
    tagged = replay_text(tmp_path, interleaved(GOOD, GOOD, labels=("", "[process 1] ")))
    assert (tagged.verdict, tagged.ur_calls["urContextCreate"]) == ("clean", 2)


@pytest.mark.parametrize(
    "label", ["7: [{}] ", "7: {}: ", "[1735441234] [1,{}]<stdout>:", "[{}] [5] "]
)
def test_ranks_behind_another_prefix_stay_apart(label, tmp_path):
    text = interleaved(GOOD, BAD, labels=[label.format(n) for n in (0, 1)])
    with pytest.raises(InputError, match=re.escape("several ranks (0, 1)")):
        replay_text(tmp_path, text)
    for rank, alone in enumerate((GOOD, BAD)):
        ours, theirs = (
            replay_text(tmp_path, log, rank=n, adapter=None)
            for log, n in ((text, rank), (alone, None))
        )
        assert (ours.ur_calls, rules_of(ours)) == (theirs.ur_calls, rules_of(theirs))


def test_ranks_that_follow_one_another_are_no_mere_count(tmp_path):
    text = "".join(f"[{n}] {line}" for n in (0, 1) for line in GOOD.splitlines(keepends=True))
    assert replay_text(tmp_path, text, rank=1).ur_calls == replay_text(tmp_path, GOOD).ur_calls


def test_a_search_shrinks_the_process_that_fails(here):
    (here / "app.log").write_text(interleaved(GOOD, BAD))
    assert l0sim("explore", "app.log").exit_code == 1
    assert "blocking=True" in (here / "shrunk_scenario.py").read_text()
