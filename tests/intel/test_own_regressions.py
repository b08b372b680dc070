"""The manual's regression test across two of Intel's releases, and an entry of the user's."""

import pytest
from cli_rig import shell
from own_project_rig import BUG, ENTRY, TEST, outcomes


@pytest.mark.parametrize("options", [(), ("-n", "2")], ids=["plain", "xdist"])
def test_two_releases_need_no_defect(here, options):
    assert outcomes(here, TEST, *options) == {"before": "PASSED", "after": "PASSED"}


def test_without_its_trigger_the_test_fails(here):
    harmless = TEST.replace("SUBMISSION_BATCHED", "SUBMISSION_IMMEDIATE")
    assert outcomes(here, harmless) == {"before": "FAILED", "after": "PASSED"}


def test_an_entry_is_judged_on_a_release(here):
    (here / "test_barrier.py").write_text(BUG + ENTRY)
    run = shell("l0sim repro test_barrier:ENTRY --adapter intel:2026.2.1")
    assert "free of it  barrier-holds-one-list" in run.stdout


@pytest.mark.parametrize(("release", "outcome"), [("2025.3.3", "FAILED"), ("2026.2.1", "PASSED")])
def test_the_after_side_is_the_same_adapter_as_the_before_side(here, release, outcome):
    """Left to itself, it would be v1, which never had this bug."""
    test = BUG.replace("l0sim_regression(DEFECT,", 'l0sim_regression(before="2025.3.0:v2",')
    found = outcomes(here, test, "--l0sim-adapter", f"intel:{release}")
    assert found == {"before": "PASSED", "after": outcome}
