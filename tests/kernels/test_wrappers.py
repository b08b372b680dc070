"""A mistake in a function that has several callers."""

import json
from pathlib import Path

import pytest
from sycl_rig import compiled


@pytest.fixture
def program():
    return compiled(Path(__file__).with_name("wrapped.cpp"))


def test_it_is_one_finding_that_names_each_caller(execute, program):
    run = execute(program, "leak", "overrun")
    found = [(each["rule"], each["count"], each["paths"]) for each in run.report["findings"]]
    assert found == [
        ("USM-OUT-OF-BOUNDS", 4, [["wrapped.cpp:10", f"wrapped.cpp:{n}"] for n in (17, 19)]),
        ("UR-LEAK", 2, [["wrapped.cpp:5", f"wrapped.cpp:{n}"] for n in (15, 18)]),
    ]
    assert "also at wrapped.cpp:5, called from wrapped.cpp:18" in run.err


def test_a_baseline_does_not_excuse_a_new_caller(execute, program, tmp_path):
    (known := tmp_path / "known.json").write_text(json.dumps(first := execute(program).report))
    assert execute("--baseline", known, program).rules == []
    assert execute("--baseline", known, program, "leak").rules == ["UR-LEAK"]
    assert len(execute("--baseline", known, program, "leak", "overrun").rules) == 2

    for finding in first["findings"]:
        del finding["paths"]  # As in a report of the first release.
    known.write_text(json.dumps(first))
    assert execute("--baseline", known, program).rules == []
