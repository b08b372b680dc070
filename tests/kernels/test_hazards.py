"""Each hazard draws its error at its own line and is the program's, and its twin is clean."""

import re
from pathlib import Path
from typing import NamedTuple

import pytest
from sycl_rig import adapter_option, compiled, python_with_dpnp

FOLDER = Path(__file__).parent / "hazards"


class Hazard(NamedTuple):
    path: Path
    name: str
    rule: str
    line: int
    other: int | None

    def command(self, adapter):
        python = self.path.suffix == ".py"
        program = (python_with_dpnp(), self.path) if python else (compiled(self.path),)
        return adapter_option(adapter), *program, self.name


def hazards_in(path):
    stories = {}
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if story := re.match(r"(?:STORY\(|def )(\w+)", line):
            marks = stories[story[1]] = {}
        elif mark := re.search(r"  (?://|#) (other|[A-Z-]+)$", line):
            marks[mark[1]] = number
    for name, marks in stories.items():
        other = marks.pop("other", None)
        for rule, line in marks.items():
            needs = [pytest.mark.dpctl] * (path.suffix == ".py")
            yield pytest.param(Hazard(path, name, rule, line, other), id=name, marks=needs)


HAZARDS = [
    each
    for path in sorted([*FOLDER.glob("*.cpp"), *FOLDER.glob("*.py")])
    for each in hazards_in(path)
]
pytestmark = pytest.mark.parametrize("adapter", ["v1", "v2"])


@pytest.mark.parametrize("hazard", HAZARDS)
def test_a_hazard_is_the_programs_error_at_its_line(execute, hazard, adapter):
    run = execute(*hazard.command(adapter))
    errors = [each for each in run.report["findings"] if each["severity"] == "error"]
    told = [(each["rule"], each["source"], each["blame"]) for each in errors]
    here = {"file": hazard.path.name, "line": hazard.line}
    assert told == [(hazard.rule, here, "program")], run.err
    assert run.status != 0
    if hazard.other:
        sides = [side["source"] for side in errors[0]["sides"]]
        assert here | {"line": hazard.other} in sides, run.err


@pytest.mark.parametrize("hazard", HAZARDS)
def test_its_twin_is_clean(execute, hazard, adapter):
    run = execute(*hazard.command(adapter), "twin")
    assert (run.status, run.report["verdict"]) == (0, "clean"), run.err
    assert set(run.rules) <= {"UR-CONTEXT-KEPT"}, run.err


def test_kernels_on_two_cards_race_too(execute, adapter):
    story = compiled(FOLDER / "device_races.cpp"), "across_devices"
    for twin, errors in ((), [("ZE-MEM-RACE", "program")]), (("twin",), []):
        run = execute(adapter_option(adapter), "--device=pvc:2", *story, *twin)
        found = run.report["findings"]
        assert [(f["rule"], f["blame"]) for f in found if f["severity"] == "error"] == errors
