"""A defect, an entry and a regression test that live in the user's project."""

import re

import pytest
from cli_rig import EXAMPLE, l0sim, shell
from own_project_rig import BUG, ENTRY, TEST, outcomes

BOTH_PASS = {"before": "PASSED", "after": "PASSED"}
NO_TRIGGER = {"before": "FAILED", "after": "PASSED"}


@pytest.fixture
def project(here):
    (here / "test_barrier.py").write_text(BUG + ENTRY)
    return here


@pytest.mark.parametrize("options", [(), ("-n", "2")], ids=["plain", "xdist"])
def test_a_defect_in_the_marker(here, options):
    assert outcomes(here, BUG, *options) == BOTH_PASS


def test_without_its_trigger_the_test_fails(here):
    assert (
        outcomes(here, BUG.replace("OUT_OF_ORDER_EXEC_MODE_ENABLE", "PRIORITY_LOW")) == NO_TRIGGER
    )


def test_two_presets_need_no_defect(here):
    on_presets = re.sub(r'"(20[\d.]+):v1"', r'"v1@\1"', TEST)
    assert on_presets != TEST
    assert outcomes(here, on_presets) == BOTH_PASS


def test_a_defect_on_the_command_line(project):
    (project / "s.py").write_text("from test_barrier import fill_barrier_fill as scenario\n")
    assert shell("l0sim run s.py --adapter v2").returncode == 0
    run = shell("l0sim run s.py --defect test_barrier:DEFECT")
    assert (run.returncode, "UR-BARRIER" in run.stdout) == (1, True)
    search = "l0sim explore s.py --defect test_barrier:DEFECT --schedules 4 --jobs 2"
    assert shell(search).returncode == 1


def test_an_entry(project):
    run = shell("l0sim repro test_barrier:ENTRY")
    assert (run.returncode, "reproduced  barrier-holds-one-list" in run.stdout) == (0, True)


@pytest.mark.parametrize(
    ("name", "problem"), [("missing:DEFECT", "missing"), ("test_barrier:ENTRY", "adapter.Defect")]
)
def test_what_is_no_defect_is_refused(project, name, problem):
    run = shell(f"l0sim run {EXAMPLE} --defect {name}")
    assert (run.returncode, problem in run.stderr) == (2, True)


def test_the_steps_are_listed_and_shown():
    listing = l0sim("steps", "v2").stdout
    assert ("lists_behind_barrier(lists)" in listing, "adapter.v1" in listing) == (True, False)
    assert "return lists" in l0sim("steps", "lists_behind_barrier").stdout
    assert "Did you mean lists_behind_barrier" in l0sim("steps", "list_behind_barrier").stderr
