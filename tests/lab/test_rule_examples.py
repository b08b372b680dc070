"""Each rule has a wrong and a right example. Those in pure Python are run here."""

import re
import sys

import pytest
from cli_rig import l0sim
from example_rig import cases, printed

from l0lab.examples import examples_as_markdown, examples_of, rules_with_examples
from l0lab.running.rulebook import all_rules


def test_every_rule_has_an_example():
    assert rules_with_examples() == list(all_rules()), "see l0lab/examples/loading.py"


def test_only_two_rules_have_none_that_runs():
    forms = {rule: {example.form for example in examples_of(rule)} for rule in all_rules()}
    assert [rule for rule in forms if "words" in forms[rule]] == ["KERNEL-CRASHED", "UR-CALLBACK"]


@pytest.mark.parametrize("example", cases("scenario", "log", "search"))
def test_it_does_what_it_says(example, here, monkeypatch):
    # A strategy is imported from the current folder, and each example has its own.
    monkeypatch.setattr(sys, "path", list(sys.path))
    example.write(here)
    try:
        example.check()
    finally:
        sys.modules.pop("pools", None)


def test_the_command_marks_the_lines_that_differ():
    assert l0sim("rules", "ze-leak").stdout.splitlines() == [
        "ZE-LEAK  error  Every driver object is destroyed",
        "",
        "Wrong: The context is never destroyed.",
        "",
        "==> example.py <==",
        "def scenario(sim):",
        "    ze = sim.ze",
        "",
        "    context = ze.context_create()",
        "    # wrong: something is missing here",
        "",
        "$ l0sim run example.py",
        "",
        "Right: Destroy whatever you create.",
        "",
        "==> example.py <==",
        "def scenario(sim):",
        "    ze = sim.ze",
        "",
        "    context = ze.context_create()",
        "    ze.context_destroy(context)  # right",
        "",
        "$ l0sim run example.py",
    ]


@pytest.mark.parametrize(
    ("rule", "line"),
    [
        ("USM-DOUBLE-FREE", "  blame: the program"),
        ("UR-ORDER", "  blame: the adapter"),
        ("ZE-POOL-COUNT", "  blame: the adapter, unless the program makes the driver call itself"),
        ("SIM-UNSUPPORTED", ""),
    ],
)
def test_the_command_gives_the_blame_only_if_the_rule_tells(rule, line):
    assert l0sim("rules", rule).stdout.splitlines()[1] == line


def test_a_page_has_the_same_lines_as_the_command():
    def on_the_page(rule, mark):
        for language, block in re.findall(r"```(\w*)\n(.*?)```", examples_as_markdown(rule), re.S):
            for line in block.splitlines():
                if language != "diff":
                    yield line
                elif line[:1] in (mark, " "):
                    yield line[2:]

    def in_the_terminal(rule, is_wrong):
        for each in printed(rule):
            if each.is_wrong == is_wrong:
                for line in [*"".join(each.files.values()).splitlines(), *each.commands]:
                    yield re.sub(r" *(#|//) (wrong|right)\b.*", "", line)

    for rule in all_rules():
        for mark in "-+":
            page, terminal = on_the_page(rule, mark), in_the_terminal(rule, mark == "-")
            assert list(filter(None, page)) == list(filter(None, terminal)), rule
