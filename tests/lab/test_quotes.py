"""How the reports of a native program lead with the user's own lines."""

import json
import re

import pytest
from attrs import evolve

from l0lab.reports.sarif import _result
from l0lab.reports.text import render_finding
from l0lab.results.finding import ReportedFinding, ReportedSide
from l0sim import Frame, Location, Span, Touch

SOURCE = """void step(queue &q) {
  q.parallel_for(n, [=](id<1> i) {
\tcells[i] = 7; \x1b[2J
  });
}
int main() { step(a);
  step(b); }
"""


@pytest.fixture
def race(here):
    (path := here / "app.cpp").write_text(SOURCE)

    def line(number):
        return Location(str(path), number)

    def stack(caller):
        users = Frame("app", 1, "step", line(2), True), Frame("app", 2, "main", line(caller), True)
        return [Frame("libsycl.so.8", 0x40, "sycl::queue::submit"), *users]

    writes = Touch("kernel", True, kernel="step", line=line(3))
    sides = [
        ReportedSide(role, "urEnqueueKernelLaunch()", "app.cpp:2", line(2), frames, access=writes)
        for role, frames in (("first", stack(6)), ("second", stack(7)))
    ]
    return ReportedFinding(
        rule="ZE-MEM-RACE",
        severity="error",
        message="they race",
        at_ns=0,
        source=line(2),
        blame="program",
        sides=sides,
        stack=stack(7),
        bytes=Span("block[0]", 8, 4),
    )


def test_two_sides_at_one_line_are_told_apart_by_their_callers(race):
    assert render_finding(race).splitlines()[1:] == [
        "  app.cpp:2 | q.parallel_for(n, [=](id<1> i) {",
        "    called from main (app.cpp:7)",
        "  they race",
        "  first: app.cpp:2 | q.parallel_for(n, [=](id<1> i) {",
        "    called from main (app.cpp:6)",
        "  first, in the kernel: app.cpp:3 | cells[i] = 7;  [2J",
        "  blame: the program",
    ]


def test_the_runtimes_frames_are_shown_where_the_fault_may_be_theirs(race):
    stack = [Frame("libsycl.so.8", 0x80, "inner"), *race.stack]
    for blame, numbers in ("adapter", "0123"), ("unknown", "123"), ("program", ""):
        text = render_finding(evolve(race, blame=blame, stack=stack))
        assert "".join(re.findall(r"#(\d)", text)) == numbers


def test_a_file_that_is_gone_is_named_but_not_quoted(race, here):
    (here / "app.cpp").unlink()
    assert render_finding(race).splitlines()[1:3] == [
        "  app.cpp:2",
        "    called from main (app.cpp:7)",
    ]


def test_json_and_sarif_have_the_line_inside_the_kernel(race):
    data = json.loads(json.dumps(race.as_data()))
    assert data["bytes"] == {"memory": "block[0]", "offset": 8, "size": 4}
    assert data["sides"][0]["access"] == {
        "kind": "kernel",
        "writes": True,
        "atomic": False,
        "kernel": "step",
        "source": {"file": "app.cpp", "line": 3},
    }
    related = _result(race, "app")["relatedLocations"]
    lines = {each["message"]["text"]: each["physicalLocation"]["region"] for each in related}
    assert lines["first: in the kernel step"] == {"startLine": 3}
