"""Whose fault a race of a real SYCL program is, and what the runtime does that is no race."""

from pathlib import Path

import pytest
from sycl_rig import adapter_option, compiled

SOURCE = Path(__file__).with_name("blame.cpp")
each_adapter = pytest.mark.parametrize("adapter", ["v1", "v2"])


def line_that(does):
    lines = SOURCE.read_text().splitlines()
    number = next(n for n, line in enumerate(lines, 1) if line.endswith(f"// {does}"))
    return {"file": SOURCE.name, "line": number}


@pytest.fixture
def errors(execute):
    def of(adapter, *story):
        run = execute(adapter_option(adapter), compiled(SOURCE), *story)
        found = [each for each in run.report["findings"] if each["rule"] != "UR-CONTEXT-KEPT"]
        assert run.status == bool(found), run.err
        return found

    return of


@pytest.mark.parametrize("story", ["finish", "finish_kernel"])
def test_a_finish_that_trusts_the_last_command_and_its_race_are_the_adapters(errors, story):
    found = errors("v1", story)
    assert [(each["rule"], each["source"], each["blame"]) for each in found] == [
        ("UR-WAIT-RETURNED-EARLY", line_that("waits"), "adapter"),
        ("ZE-MEM-RACE", line_that("reads"), "adapter"),
    ]
    promises = [side["source"] for side in found[1]["sides"] if side["role"] == "promise"]
    assert promises == [line_that("waits")]


@pytest.mark.parametrize(("adapter", "twin"), [("v1", ["twin"]), ("v2", [])])
def test_with_no_wait_for_the_last_command_or_on_v2_it_is_clean(errors, adapter, twin):
    assert errors(adapter, "finish", *twin) == []


def test_a_write_through_a_read_accessor_is_the_programs(errors):
    [race] = errors("v2", "read_accessor")
    assert (race["blame"], race["sides"][0]["source"]) == ("program", line_that("scribbles"))
    assert "an accessor that allows the write" in race["details"][-1]
    assert errors("v2", "read_accessor", "twin") == []


def test_so_is_a_missing_edge_of_a_graph(errors):
    [race] = errors("v1", "graph")
    assert race["blame"] == "program"
    assert race["details"][-1] == "Missing: an edge of the graph between them."
    assert errors("v1", "graph", "twin") == []


def test_a_race_on_a_device_global_names_that(errors):
    [race] = errors("v2", "variable")
    assert (race["blame"], race["bytes"]["offset"], race["bytes"]["size"]) == ("program", 8, 4)
    assert race["bytes"]["memory"].endswith("table")
    assert "in depends_on at" in race["details"][-1]
    assert errors("v2", "variable", "twin") == []


def test_a_host_task_is_a_side_and_is_told_what_to_depend_on(errors):
    [race] = errors("v1", "host_task")
    assert [side["access"]["kind"] for side in race["sides"][:2]] == ["kernel", "host task"]
    assert "depends_on of that host task" in race["details"][-1]
    assert errors("v1", "host_task", "twin") == []


@each_adapter
def test_reductions_streams_assertions_and_device_globals_need_no_order(errors, adapter):
    assert errors(adapter, "side_by_side") == []
