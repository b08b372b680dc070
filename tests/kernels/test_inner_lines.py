"""Races between SYCL kernels, in each kind of memory, are shown at their lines inside them."""

import json
from pathlib import Path

import pytest
from sycl_rig import compiled

SOURCE = Path(__file__).parent / "faulty/inner_lines.cpp"
STORIES = pytest.mark.parametrize(
    ("story", "level"),
    [
        *((story, "-O2") for story in ("atomic", "variable", "hoisted", "mapped", "imported")),
        ("atomic", "-O0"),
    ],
)


@STORIES
def test_a_race_gives_the_users_line_inside_each_kernel(execute, story, level):
    (race,) = execute(compiled(SOURCE, "-g", level), story).report["findings"]
    lines = enumerate(SOURCE.read_text().splitlines(), 1)
    marked = [f"{SOURCE.name}:{n}" for n, line in lines if line.endswith(f"// {story}")]
    told = [place in json.dumps(race) for place in marked]
    assert (race["rule"], told) == ("ZE-MEM-RACE", [True, True]), race


@STORIES
def test_the_same_kernels_on_different_bytes_are_clean(execute, story, level):
    run = execute(compiled(SOURCE, "-g", level), story, "apart")
    assert (run.status, run.rules, "what the kernel" in run.err) == (0, [], False), run.err
