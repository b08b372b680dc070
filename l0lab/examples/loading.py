"""Reads the examples from `data/`, where each is a TOML table named for its rule.

Code is written as a diff. A line that starts with `- ` is only in the wrong form, one with `+ `
only in the right, and one with two spaces in both. A frame adds the set-up that it needs.
"""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from attrs import field, frozen

from l0lab.examples.example import Example, Form, Line, Listing
from l0lab.examples.native_frames import c_program, sycl_program
from l0lab.examples.scenario_frame import scenario

_FIND_LOADER = "LOADER=$(python -c 'import l0sim.native as n; print(n.stand_in_loader().parent)')"


@frozen(kw_only=True)
class _Table:
    wrong: str
    right: str
    note: str = ""
    also: list[str] = field(factory=list)
    scenario: str = ""
    sycl: str = ""
    c: str = ""
    """Each of these three is the inside of a function."""
    top: str = ""
    """What comes before that function, in C or C++."""
    log: str = ""
    files: dict[str, str] = field(factory=dict)
    """Whatever else the command names."""
    verb: str = ""
    """The command of l0sim, if it is not the usual one for such code."""
    options: str = ""
    wrong_options: str = ""
    right_options: str = ""
    flags: str = ""
    """The C compiler's."""


@cache
def _tables() -> dict[str, list[dict[str, Any]]]:
    tables: dict[str, list[dict[str, Any]]] = {}
    for path in sorted(files("l0lab.examples").joinpath("data").iterdir(), key=str):
        if path.name.endswith(".toml"):
            for rule, found in tomllib.loads(path.read_text("utf-8")).items():
                tables.setdefault(rule, []).extend(found)
    return tables


def rules_with_examples() -> list[str]:
    return sorted(_tables())


def examples_of(rule: str) -> list[Example]:
    """Return the examples of the rule with that id, those in SYCL first."""
    examples = (_example(rule, _Table(**table)) for table in _tables().get(rule, ()))
    return sorted(examples, key=lambda example: example.form != "sycl")


def _example(rule: str, table: _Table) -> Example:
    form: Form
    listings = {name: _lines(text) for name, text in table.files.items()}
    commands = []
    if table.scenario:
        form = "scenario"
        listings["example.py"] = scenario(_lines(table.scenario))
        commands = _l0sim(table, "run example.py")
    elif table.sycl:
        form = "sycl"
        listings["example.cpp"] = sycl_program(_lines(table.top), _lines(table.sycl))
        build = "icpx -fsycl -O2 -g example.cpp -o example"
        commands = [Line(build), *_l0sim(table, "exec", "-- ./example")]
    elif table.c:
        form = "c"
        listings["example.c"] = c_program(_lines(table.top), _lines(table.c))
        build = _joined("cc -g", table.flags, 'example.c -L"$LOADER" -lze_loader -o example')
        commands = [Line(_FIND_LOADER), Line(build), *_l0sim(table, "exec", "-- ./example")]
    elif table.log:
        form = "log"
        listings["example.log"] = _lines(table.log)
        commands = _l0sim(table, "replay example.log")
    elif table.verb:
        form = "search"
        commands = _l0sim(table, table.verb)
    else:
        form = "words"
    return Example(
        rule=rule,
        form=form,
        wrong=table.wrong,
        right=table.right,
        note=table.note,
        also=tuple(table.also),
        files=tuple(Listing(tuple(lines), name) for name, lines in listings.items()),
        commands=Listing(tuple(commands)),
    )


def _l0sim(table: _Table, usual: str, end: str = "") -> list[Line]:
    wrong, right = (
        _joined("l0sim", table.verb or usual, table.options, own, end)
        for own in (table.wrong_options, table.right_options)
    )
    return [Line(wrong)] if wrong == right else [Line(wrong, "wrong"), Line(right, "right")]


def _lines(text: str) -> list[Line]:
    return [Line.parse(line) for line in text.splitlines()]


def _joined(*words: str) -> str:
    return " ".join(filter(None, words))
