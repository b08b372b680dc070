"""Findings as text, with all that they hold, for tests that compare the whole of one."""

import re
import textwrap

import pytest

each_twin = pytest.mark.parametrize("right", [False, True], ids=["wrong", "right"])


def in_full(finding):
    """A side has its role in brackets, and a line of a test file is HERE."""
    head = f"{finding.severity} {finding.rule}" + f" x{finding.count}" * (finding.count > 1)
    head += " with no place" * (not finding.locations)
    yield f"{head}, blame {finding.blame}, about {', '.join(finding.objects) or 'nothing'}"
    yield finding.message
    for each in finding.evidence:
        if isinstance(each, str):
            yield each
        elif each.call.function in str(each):
            yield f"[{each.role}] {each}"
        else:
            yield f"[{each.role} {each.call.function}] {each}"


def tells(machine, expected, *, unless=False):
    """Assert that these are all the findings, or that there are none if `unless`."""
    lines = []
    for line in (line for finding in machine.findings for line in in_full(finding)):
        placed = re.sub(r"(test_\w+|\w+_rig)\.py:\d+", "HERE", line)
        lines += textwrap.wrap(placed, 92, subsequent_indent="    ", break_on_hyphens=False)
    assert "\n".join(lines) == ("" if unless else textwrap.dedent(expected).strip())
