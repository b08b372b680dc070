"""The form of `l0sim bench speed`. The figures themselves are for benchmarks/ to judge."""

import json

import pytest
from click.testing import CliRunner

from l0lab.cli import main


def bench(*words):
    return CliRunner().invoke(main, ["bench", "speed", "--rounds", "20", "--samples", "2", *words])


def test_the_table_and_the_report_give_the_same_figures(tmp_path):
    result = bench("--json", str(tmp_path / "speed.json"))
    data = json.loads((tmp_path / "speed.json").read_text())
    assert (result.exit_code, data["format"], data["rounds"], data["samples"]) == (0, 1, 20, 2)
    keys = "bare_simpy_ns", "round_checked_ns", "round_unchecked_ns"
    for line, key in zip(result.stdout.splitlines()[1:4], keys, strict=True):
        assert data[key] > 0
        assert line.split()[-2:] == [f"{data[key] / 1000:.2f}", f"{data[key] / data[keys[0]]:.1f}"]


@pytest.mark.parametrize("words", [("--rounds", "0"), ("--samples", "x"), ("--json", "no/such/f")])
def test_bad_options_are_refused(words):
    assert bench(*words).exit_code == 2
