"""`l0sim bugs --report`, as far as that needs no compiler. tests/intel runs the programs."""

from pathlib import Path

import pytest
from cli_rig import l0sim

from l0lab.catalogue import entries
from l0lab.reproducers.listing import string
from l0lab.reproducers.report import report_of_entry

NAME = "finish-trusts-last-command"


def test_it_writes_a_text_and_two_programs_and_replaces_nothing(here):
    assert l0sim("bugs", NAME, "--report", "out/one").exit_code == 0
    files = {path.name: path.read_text() for path in Path("out/one").iterdir()}
    assert files.keys() == {"report.md", "reproducer.c", "reproducer.cpp"}
    for part in "2025.0.0 to 2026.2.1", "## Expected", "## Got", "## Cause", "## Workaround":
        assert part in files["report.md"]
    assert "FAIL: the host read wrong bytes" in files["report.md"]
    assert "l0sim" not in files["reproducer.c"] + files["reproducer.cpp"]
    Path("out/one/report.md").write_text("my notes")
    assert l0sim("bugs", NAME, "--report", "out/one").exit_code == 2
    assert Path("out/one/report.md").read_text() == "my notes"


@pytest.mark.parametrize(
    ("words", "why"),
    [
        (["--report", "out"], "needs the name of an entry"),
        (["cross-queue-lock-order-deadlock", "--report", "out"], "none to report"),
        ([NAME, "--report", "/dev/null/out"], "cannot make the folder"),
        ([NAME, "--adapter", "v2"], "goes with SCRIPT.py"),
        (["app.py", "--report", "out"], "cannot write sim.host.lock as C"),
    ],
)
def test_what_cannot_be_written_is_refused(here, words, why):
    Path("app.py").write_text("def scenario(sim):\n    sim.queue()\n    sim.host.lock()\n")
    result = l0sim("bugs", *words)
    assert (result.exit_code, why in result.stderr) == (2, True), result.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("name", "timing"),
    [
        ("cross-queue-wait-keeps-event-locked", "threads"),
        ("command-buffer-ends-on-old-signal", "the device"),
        (NAME, None),
    ],
)
def test_a_report_says_if_a_run_may_pass(name, timing):
    text = report_of_entry(entries()[name])["report.md"]
    assert ("A run may pass" in text) == (f"the timing of {timing}" in text) == bool(timing)
    assert ("To see that" in text) == (timing != "threads")


def test_rounds_become_a_loop():
    program = report_of_entry(entries()["profiling-events-never-reused"])["reproducer.c"]
    assert "for (int round = 0; round < " in program
    assert program.count("\n") < 150


def test_a_users_text_stays_text_in_c():
    assert string('a"); system("b\\\né') == r'"a\042\051; system\050\042b\134\012\303\251"'
