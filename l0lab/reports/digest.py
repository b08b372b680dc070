"""What a command has found, in the one form that its JUnit, SARIF and HTML files are made from."""

from collections import defaultdict
from collections.abc import Sequence

import click
from attrs import field, frozen

from l0lab.reports.text import render_doubts, render_findings
from l0lab.results.finding import ReportedFinding
from l0lab.results.run import Run


@frozen
class Check:
    """What a CI system shows as one test."""

    name: str
    failure: str = ""
    """Why it failed, in a line."""
    skipped: str = ""
    """Why it has no result."""
    text: str = field(default="", converter=click.unstyle)


@frozen
class Shown:
    run: Run
    title: str = ""
    again: str = ""
    is_history: bool = False
    """Whether it only shows what was wrong before, so that its findings are no alerts."""


@frozen
class Digest:
    command: str
    """The subcommand."""
    subject: str
    """The script, log, program or entry."""
    outcome: str
    checks: Sequence[Check]
    runs: Sequence[Shown]
    remarks: str = field(default="", converter=click.unstyle)
    """What the command prints beyond its runs."""


def checks_of(run: Run, name: str, again: str, failure: str = "") -> list[Check]:
    """Return one for each test of the run, and one called `name` for what belongs to none.

    `failure` is what else makes the command fail, so that no file is green when that is red.
    """
    by_test: defaultdict[str | None, list[ReportedFinding]] = defaultdict(list)
    for finding in run.findings:
        by_test[finding.test].append(finding)
    tests = dict.fromkeys([*run.tests, *filter(None, by_test)])
    skip = "It was skipped, or failed by itself."
    checks = [
        _check(test, by_test[test], again, skipped=skip * (run.tests.get(test) is False))
        for test in tests
    ]
    rest = _check(name, by_test[None], again, failure, render_doubts(run.inconclusive))
    return checks + [rest] * bool(rest.failure or rest.skipped or not checks)


def _check(
    name: str, findings: Sequence[ReportedFinding], again: str, failure: str = "", skipped: str = ""
) -> Check:
    # One with a culprit is more likely the cause, and the others its consequences.
    causes = sorted(findings, key=lambda each: each.blame == "unknown")
    errors = (f"{each.rule}: {each.message}" for each in causes if each.severity == "error")
    failure = next(errors, failure)
    text = "\n\n".join(render_findings(findings, again))
    return Check(name, failure, "" if failure else skipped, text)
