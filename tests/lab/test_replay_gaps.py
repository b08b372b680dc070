"""Cutting a log, or taking a marked stretch out of it, never gives an error that it lacked."""

import json
from functools import cache

import pytest
from cli_rig import l0sim
from hypothesis import given, settings
from hypothesis import strategies as st
from log_rig import DATA, Log, replay_text, text_of

from l0lab import Setup, replay_log
from l0sim import InputError

EXPECTED = json.loads((DATA / "expected.json").read_text())
RECORDED = [name for name in EXPECTED if not name.startswith("mixed")]
RECORDED += ["full-crash.log", "kept-context-leak.log", "race-native.log"]
RECORDED += [path.stem for path in DATA.glob("dpctl*")]
MARKS = [
    *("...", "[...]", "<snip>", "\u2026", "(...)", "  ....", "--snip--", "[truncated]", "# ..."),
    *("... 120 lines omitted ...", "[... many more ...]", "<SNIP>", "--", "--- 8< ---"),
    *("200 lines omitted", "Skipped 40 lines", "." * 10, "*snip*", "... and so on", "--- cut ---"),
]


def choices_for(name, how):
    recorded = EXPECTED.get(name, {"adapter": "v1", "release": "2026.1.2", "env": {}})
    adapter = {"plain": "{adapter}", "preset": "{adapter}@{release}"}.get(how)
    return {"adapter": adapter and adapter.format(**recorded), "env": recorded["env"]}


@cache
def errors_of_the_whole(name, how):
    return {e.rule for e in replay_log(DATA / f"{name}.gz", Setup(**choices_for(name, how))).errors}


@pytest.mark.parametrize(("how", "examples"), [("plain", 250), ("preset", 120), ("default", 60)])
def test_no_part_of_a_log_has_an_error_that_the_whole_lacks(how, examples, tmp_path):
    @settings(max_examples=examples, derandomize=True, deadline=None, database=None)
    @given(st.sampled_from(RECORDED), st.randoms(use_true_random=True), st.sampled_from(MARKS))
    def check(name, dice, mark):
        text = text_of(name)
        start, end = sorted(dice.randrange(len(text)) for _ in "ab")
        whole_lines = text[: text.rfind("\n", 0, start) + 1], text[text.find("\n", end) + 1 :]
        part = dice.choice(
            [
                text[:end],
                text[start:],
                text[start:end],
                f"{text[:start]}\n{mark}\n{text[end:]}",
                f"{mark}\n".join(whole_lines),
            ]
        )
        try:
            run = replay_text(tmp_path, part, **choices_for(name, how))
        except InputError as error:
            if "holds no UR call" not in str(error):
                raise
        else:
            assert {error.rule for error in run.errors} <= errors_of_the_whole(name, how)

    check()


def test_a_release_inside_a_gap_is_no_leak_and_the_gap_is_named():
    run = replay_log(DATA / "elided.log.gz")
    assert (run.findings, run.verdict) == ([], "inconclusive")
    assert "gap at elided.log.gz:21" in run.inconclusive[0]


def with_a_wait_replaced_by(line, prefix=""):
    log = Log()
    queues, memory = (log.queue(), log.queue()), log.usm()
    log.fill(queues[0], memory)
    log.lines.append(line)
    log.fill(queues[1], memory)
    return "".join(f"{prefix}{each}\n" for each in log.end().splitlines())


@pytest.mark.parametrize("prefix", ["", "2025-09-09T09:01:28.4039976Z # | ", "[3] "])
@pytest.mark.parametrize(
    "mark",
    [
        *MARKS,
        "   <--- urEventWait(.numEvents = 1, ...) -> UR_RESULT_SUCCESS;",
        "   <--- urEventWait(.numEv[...]",
    ],
)
def test_a_wait_may_lie_in_any_gap(mark, prefix, tmp_path):
    run = replay_text(tmp_path, with_a_wait_replaced_by(mark, prefix))
    assert (run.findings, "gap at app.log:13" in run.inconclusive[0]) == ([], True)
    assert run.ur_calls["urEnqueueUSMFill"] == 2


@pytest.mark.parametrize(
    "output",
    [
        *("Loading...", "[ 1 2 ... 9 ]", "-" * 20, "[  SKIPPED ] a", "[skipped]", "3 calls"),
        *("=== repeat 2 of 3 ===", "=== 1 passed, 1 skipped in 0.12s ===", "[skipping validation]"),
        *("-- Removing temp files", "--- Running shortcut test ---"),
    ],
)
def test_the_programs_own_output_is_no_gap(output, tmp_path):
    run = replay_text(tmp_path, with_a_wait_replaced_by(output))
    assert ([error.rule for error in run.errors], run.inconclusive) == (["ZE-MEM-RACE"], [])


def test_a_mark_outside_the_calls_takes_nothing_from_them(tmp_path):
    text = text_of("blocking-busy-2025.3.0.log")
    assert replay_text(tmp_path, f"...\n{text}...\n").verdict == "clean"


def test_a_queue_keeps_its_flags_across_a_gap(tmp_path):
    text = text_of("blocking-busy-2025.2.2.log")
    cut = text.rindex("   ---> urEnqueueUSMFill")
    run = replay_text(tmp_path, f"{text[:cut]}...\n{text[cut:]}", adapter="v1@2025.2.2")
    assert [error.rule for error in run.errors] == ["UR-BLOCKING-RETURNED-EARLY"]


def test_many_gaps_give_a_short_report(here):
    lines = text_of("random-v1-flags-1.log").splitlines(keepends=True)
    (here / "app.log").write_text("...\n".join(line for line in lines[:400] if "<---" in line))
    result = l0sim("replay", "app.log")
    assert (result.exit_code, result.stdout.count("could not judge")) == (0, 10)
