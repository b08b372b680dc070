"""Follows the examples of `l0sim rules` as a user does, from the printed text alone."""

import json
import re
import shlex
from pathlib import Path
from typing import NamedTuple

import pytest
from cli_rig import l0sim

from l0lab.examples import examples_of, rules_with_examples


class Printed(NamedTuple):
    """One form of an example."""

    rule: str
    is_wrong: bool
    also: tuple[str, ...]
    files: dict[str, str]
    commands: list[str]

    def write(self, folder):
        for name, text in self.files.items():
            (folder / name).write_text(text)

    def check(self, *arguments, besides=()):
        """Run the last command in the current folder, with more `arguments` for its program.

        The wrong form draws its rule and the others that it names, and the right one none.
        """
        name, verb, *words = shlex.split(self.commands[-1])
        assert name == "l0sim"
        result = l0sim(verb, "--json", "report.json", *words, *arguments)
        report = json.loads(Path("report.json").read_text())
        if "failure" in report:
            clean = not (report["failure"] or report["inconclusive"] or report["problem"])
            findings = report["failure"]["findings"] if report["failure"] else []
        else:
            clean, findings = report["verdict"] == "clean", report["findings"]
        drawn = {finding["rule"] for finding in findings}.difference(besides)
        if self.is_wrong:
            assert drawn == {self.rule, *self.also}, result.output
        else:
            assert (drawn, clean, result.exit_code) == (set(), True, 0), result.output


def printed(rule):
    """Yield the wrong and then the right form of each of its examples."""
    _, *sections = re.split(r"^(?=Wrong: |Right: )", l0sim("rules", rule).stdout, flags=re.M)
    files = {}
    for section in sections:
        is_wrong = section.startswith("Wrong")
        sentences = " ".join(section.partition("\n\n")[0].split())
        also = tuple(re.findall(r"[A-Z][A-Z-]+", sentences.partition("This also draws")[2]))
        shown = re.findall(r"^==> (\S+) <==\n(.*?\n)\n(?===> |\$ )", section, re.M | re.S)
        files = dict(shown) if is_wrong else files | dict(shown)
        yield Printed(rule, is_wrong, also, files, re.findall(r"^\$ (.*)", section, re.M))


def cases(*forms):
    """Return a parameter for each side of each example in those forms."""
    found = []
    for rule in rules_with_examples():
        examples = examples_of(rule)
        if any(example.form in forms for example in examples):
            for number, each in enumerate(printed(rule)):
                if examples[number // 2].form in forms:
                    side = "wrong" if each.is_wrong else "right"
                    found.append(pytest.param(each, id=f"{rule}-{number // 2}-{side}"))
    return found
