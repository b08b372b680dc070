"""The user's own line in SYCL and dpnp programs."""

import json
import os
from pathlib import Path

import pytest
from place_rig import copies_of
from sycl_rig import compiled, compiler, python_with_dpnp

from l0sim.native import symbols

FOLDER = Path(__file__).with_name("places")
SOURCE = FOLDER / "lines.cpp"
# It has no kernels, and so can do without the device compiler's time.
HOST_ONLY = "-fno-sycl", "-lsycl", "-DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING"
PLAIN, OPTIMIZED = (*HOST_ONLY, "-O0", "-g"), ("-O3", "-DNDEBUG", "-gdwarf-5", "-gline-tables-only")
WITHOUT_LINES = *HOST_ONLY, "-g0"


@pytest.fixture(autouse=True)
def _with_the_compiler_on_the_path(monkeypatch):
    """As its user has it. The llvm-symbolizer that comes with it reads DWARF 5."""
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{compiler()}/bin")
    symbols.llvm_symbolizer.cache_clear()


def line_with(text):
    return 1 + SOURCE.read_text().partition(text)[0].count("\n")


@pytest.mark.parametrize(("options", "v2"), [(PLAIN, "0"), (OPTIMIZED, "0"), (OPTIMIZED, "1")])
def test_a_command_is_at_its_submission_however_late_it_reaches_the_adapter(options, v2):
    copies = copies_of(compiled(SOURCE, *options), UR_LOADER_USE_LEVEL_ZERO_V2=v2)
    assert [place.source.line for _, place in copies] == [size for size, _ in copies]
    files = [Path(place.source.file) for _, place in copies]
    assert files == [SOURCE] * 3 + [FOLDER / "helpers.hpp"] + [SOURCE] * 9
    inlined = copies[3][1].frames
    assert [each.function for each in inlined if each.is_users][-3:] == [
        "inlined_from_a_header",
        "at_once",
        "main",
    ]
    assert not any("/include/" in each.source.file for each in inlined if each.source)


def test_sycl_gives_the_line_of_a_program_with_no_debug_information():
    *copies, (_, of_the_graph) = copies_of(compiled(SOURCE, *WITHOUT_LINES))
    assert [place.source.line for _, place in copies] == [size for size, _ in copies]
    assert len(copies) == 12
    assert of_the_graph.source is None or of_the_graph.source.line == line_with("q.ext_oneapi_gr")


@pytest.mark.parametrize("options", [PLAIN, OPTIMIZED])
@pytest.mark.parametrize("how", ["memcpy", "std::copy", "throw"])
def test_a_crash_in_a_library_has_the_faulting_frame_and_the_users_line(execute, options, how):
    run = execute(compiled(SOURCE, *options), how)
    crash, line = run.report["findings"][-1], line_with(f'how == "{how}"')
    assert (crash["rule"], crash["source"]["line"]) == ("PROGRAM-CRASHED", line)
    assert crash["blame"] == ("unknown" if how == "throw" else "program")
    assert not crash["stack"][0]["is_users"]
    assert f'\n  lines.cpp:{line} | if (how == "{how}")' in run.err


def test_a_host_that_touches_device_memory_is_told_so_and_where_that_comes_from(execute):
    (crash,) = execute(compiled(SOURCE, *PLAIN), "memcpy").report["findings"]
    assert "as it touched device memory, at device_mem[" in crash["message"]
    assert crash["blame"] == "program"
    (side,) = crash["sides"]
    assert (side["role"], side["source"]["line"]) == ("allocated", line_with("malloc_device"))


def test_a_crash_with_no_line_says_how_to_get_one(execute):
    run = execute(compiled(SOURCE, *WITHOUT_LINES), "memcpy")
    assert run.report["findings"][-1]["source"] is None
    assert "note: To get lines, compile lines with -g" in run.err


@pytest.mark.dpctl
def test_under_dpnp_a_command_behind_a_host_task_is_at_its_python_line():
    copies = copies_of(python_with_dpnp(), FOLDER / "lines.py")
    assert [place.source.line for _, place in copies] == [size for size, _ in copies]
    assert len(copies) == 4


@pytest.mark.parametrize(
    ("name", "allocated", "first", "second"),
    [
        ("missing_wait.cpp", 5, 6, 7),
        pytest.param("missing_wait_dpctl.py", 8, 9, 10, marks=pytest.mark.dpctl),
    ],
)
def test_a_missing_wait_is_a_race_between_the_users_lines(
    execute, tmp_path, name, allocated, first, second
):
    path, sarif = FOLDER / name, tmp_path / "report.sarif"
    command = (python_with_dpnp(), path) if path.suffix == ".py" else (compiled(path),)
    run = execute("--sarif", sarif, *command)
    (race,) = run.report["findings"]
    assert (race["rule"], race["source"]) == ("ZE-MEM-RACE", {"file": name, "line": second})
    lines = {side["role"]: side["source"]["line"] for side in race["sides"]}
    assert lines == {"first": first, "second": second, "allocated": allocated}
    assert run.err.splitlines()[1].startswith(f"  {name}:{second} | b.memcpy")
    (result,) = json.loads(sarif.read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": second}
