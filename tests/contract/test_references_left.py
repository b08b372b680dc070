"""Which reference to a handle is left, by what the places of its retains and releases show."""

import pytest
from layer_rig import Frames

from adapter.contract.references import References
from l0sim import Call, Location, LogLine
from l0sim.core.places import Frame

PAIRED = "The others pair off with releases, which leaves:"
UNTOLD = "Which cannot be told, as a release does not name one. It is among:"
SOURCE = """\
top = 1
def outer():
    first = 3
    def inner(): return 4
    last = 5
def other():
    only = 7
end = 8
"""


def whole_stack(source, frames=()):
    return Frames(source, frames=frames, ends_in_the_program=True)


def explain(made, *steps, place=lambda line: ("app.cpp", line)):
    """Each step is the line of a retain or, if negative, of a release."""
    references = References(Call("make", None, place(made)))
    for step in steps:
        if step > 0:
            references.take(Call("retain", None, place(step)))
        else:
            references.give_back(Call("release", None, place(-step)))
    lines = references.explain("it")
    for side in (each for each in lines if not isinstance(each, str)):
        assert str(side).startswith(f"  {side.role} by {side.call.located}")
    return [str(each) for each in lines]


def test_with_no_release_each_line_is_listed_with_its_count():
    assert explain(1, 2, 3, 3) == [
        "Of 4 references to it, 4 were never released:",
        "  made by make() at app.cpp:1",
        "  retained by retain() at app.cpp:2",
        "  retained by retain() at app.cpp:3, 2 times",
    ]


@pytest.mark.parametrize(("lines", "more"), [(6, 0), (7, 1), (9, 3)])
def test_six_lines_are_shown_and_the_rest_are_counted(lines, more):
    shown = [f"  retained by retain() at app.cpp:{line}" for line in range(10, 16)]
    rest = [f"  retained at {more} more lines"] * bool(more)
    assert explain(1, *range(10, 10 + lines))[2:] == shown + rest


def test_lines_that_ran_equally_often_pair_off():
    assert explain(1, 2, -3, 2, -3) == [
        f"Of 3 references to it, 1 was never released. {PAIRED}",
        "  made by make() at app.cpp:1",
    ]


def test_several_may_be_left_once_all_releases_have_paired_off():
    assert explain(1, 2, -3, 2, -3, 4) == [
        f"Of 4 references to it, 2 were never released. {PAIRED}",
        "  made by make() at app.cpp:1",
        "  retained by retain() at app.cpp:4",
    ]


def test_lines_that_ran_once_do_not_pair_off():
    assert explain(1, 2, -3) == [
        f"Of 2 references to it, 1 was never released. {UNTOLD}",
        "  made by make() at app.cpp:1",
        "  retained by retain() at app.cpp:2",
        "  released by release() at app.cpp:3",
    ]


def test_nor_do_they_where_they_alone_are_even():
    assert explain(1, 2, 2, -3)[1:] == [
        "  made by make() at app.cpp:1",
        "  retained by retain() at app.cpp:2, 2 times",
        "  released by release() at app.cpp:3",
    ]


def test_only_the_retains_since_the_last_release_are_sure_to_be_left():
    assert explain(1, 2, -3, 2, 2)[2:] == [
        "  retained by retain() at app.cpp:2, 3 times",
        "  released by release() at app.cpp:3",
        "No release followed these, so they are left:",
        "  retained by retain() at app.cpp:2, 2 times",
    ]


def test_a_log_counts_by_function_and_shows_no_loops():
    assert explain(1, 2, -3, 4, -5, place=lambda line: LogLine("ur.log", line)) == [
        f"Of 3 references to it, 1 was never released. {UNTOLD}",
        "  made by make() at ur.log:1",
        "  retained by retain() at ur.log:2, 2 times from there on",
        "  released by release() at ur.log:3, 2 times from there on",
    ]


def test_stacks_that_lead_to_one_line_are_one():
    lines = explain(1, 2, 2, 2, 3, place=lambda line: whole_stack(Location("app.cpp", line)))
    assert lines[2:] == [
        "  retained by retain() at app.cpp:2, 3 times",
        "  retained by retain() at app.cpp:3",
    ]


def in_functions(*names):
    """Line n lies in the nth of those, which has called a library and was called by main."""

    def place(line):
        source = Location("app.cpp", line)
        return whole_stack(
            source,
            [
                Frame("libsycl.so", 0, "stripped"),
                Frame("app", 0, "inlined", Location("sycl.hpp", 9)),
                Frame("app", 0, names[line - 1], source),
                Frame("app", 0, "main", Location("app.cpp", 99)),
            ],
        )

    return place


@pytest.mark.parametrize(
    ("names", "left"),
    [
        (["make", "borrow", "borrow"], "  made by make() at app.cpp:1"),
        (["own", "keep", "own"], "  retained by retain() at app.cpp:2"),
    ],
)
def test_a_native_function_that_gave_back_what_it_took_is_even(names, left):
    lines = explain(1, 2, -3, place=in_functions(*names))
    assert lines == [f"Of 2 references to it, 1 was never released. {PAIRED}", left]


@pytest.mark.parametrize("names", [["make", "keep", "drop"], ["make", "", ""]])
def test_other_functions_and_those_with_no_name_are_not(names):
    assert explain(1, 2, -3, place=in_functions(*names))[0].endswith(UNTOLD)


def test_a_frame_with_no_line_is_not_taken_for_the_programs():
    def place(line):
        return whole_stack(None, [Frame("libsycl.so", 0, "make" if line == 1 else "share")])

    assert explain(1, 2, -3, place=place)[0].endswith(UNTOLD)


def test_the_one_line_that_is_left_took_more_than_was_released_elsewhere():
    assert explain(1, 2, 2, -3, -4, place=in_functions("own", "keep", "own", "drop")) == [
        f"Of 3 references to it, 1 was never released. {PAIRED}",
        "  retained by retain() at app.cpp:2, 2 times",
    ]


@pytest.mark.parametrize(
    ("retain", "release", "is_even"),
    [(3, 5, True), (2, 3, True), (4, 4, True), (4, 5, False), (5, 7, False), (8, 8, False)],
)
def test_a_line_of_python_belongs_to_the_innermost_function(tmp_path, retain, release, is_even):
    (path := tmp_path / "app.py").write_text(SOURCE)
    lines = explain(1, retain, -release, place=lambda line: (str(path), line))
    assert lines[0].endswith(PAIRED if is_even else UNTOLD)


@pytest.mark.parametrize("text", ["int main() {\n  run();\n}\n", "def f():\n  '\0'\n  pass\n"])
def test_a_file_that_is_not_python_shows_no_functions(tmp_path, text):
    (path := tmp_path / "app.cpp").write_text(text)
    assert explain(9, 2, -3, place=lambda line: (str(path), line))[0].endswith(UNTOLD)
