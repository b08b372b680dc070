"""A digest as SARIF 2.1.0, which code scanning reads."""

import hashlib
import json
import os
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from l0lab.reports.digest import Digest
from l0lab.reports.text import naming
from l0lab.results.finding import ReportedFinding
from l0lab.results.identity import Identity
from l0sim import Frame, Location, Rule

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
# SARIF gives braces to placeholders, and `[text](target)` to links.
_AS_TEXT = str.maketrans({"{": "{{", "}": "}}"})


def render_sarif(digest: Digest, rules: Mapping[str, Rule]) -> str:
    runs = [shown.run for shown in digest.runs if not shown.is_history]
    findings = [each for run in runs for each in (*run.findings, *run.suppressed)]
    doubts = dict.fromkeys(why for run in runs for why in run.inconclusive)
    driver = {
        "name": "l0sim",
        "version": version("l0sim"),
        "rules": [_rule(rules[name]) for name in sorted({each.rule for each in findings})],
    }
    invocation = {
        "executionSuccessful": True,
        "toolExecutionNotifications": [
            {"level": "warning", "message": _message(f"Could not judge: {why}")} for why in doubts
        ],
    }
    results = [_result(each, digest.subject) for each in findings]
    run = {"tool": {"driver": driver}, "invocations": [invocation], "results": results}
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.id,
        "shortDescription": _message(f"{rule.summary}."),
        "defaultConfiguration": {"level": rule.severity},
    }


def _result(found: ReportedFinding, subject: str) -> dict[str, Any]:
    """It stands at the line of whoever is at fault. A result needs some file, so any will do."""
    lines = {"The program's call": found.source, "The adapter's call": found.adapter_source}
    order = reversed(lines.values()) if found.blame != "program" else lines.values()
    main = next(filter(None, order), Location(subject, 0))
    others = [(label, line) for label, line in lines.items() if line and line != main]
    others += (
        (f"{side.role}: {side.call}", line)
        for side in found.sides
        for line in filter(None, (side.source, side.adapter_source))
    )
    others += (
        (f"{side.role}: in the kernel {side.access.kernel or ''}".rstrip(), side.access.line)
        for side in found.sides
        if side.access and side.access.line
    )
    identity = Identity.of(found.rule, found.severity, found.test, found.message)
    test = [f"In the test {found.test}."] * bool(found.test)
    return {
        "ruleId": found.rule,
        "level": found.severity,
        "message": _message("\n".join([found.message, *found.details, *test, *naming(found)])),
        "locations": [_location(main)],
        "relatedLocations": [
            {"id": number, "message": _message(label), **_location(line)}
            for number, (label, line) in enumerate(others)
        ],
        "stacks": [{"frames": [_frame(each) for each in found.stack]}] * bool(found.stack),
        "occurrenceCount": found.count,
        "partialFingerprints": {"l0sim/v1": hashlib.sha256(ascii(identity).encode()).hexdigest()},
        "suppressions": [{"kind": "external", "justification": found.reason}] * bool(found.reason),
        "properties": {"blame": found.blame, "test": found.test, "entry": found.entry},
    }


def _frame(frame: Frame) -> dict[str, Any]:
    place = _location(frame.source) if frame.source else {}
    return {"module": frame.module, "location": {"message": _message(str(frame)), **place}}


def _location(line: Location) -> dict[str, Any]:
    """A file under the current folder is named from there, as a checkout's are."""
    path = os.path.relpath(line.file or os.curdir)
    if path.split(os.sep)[0] == os.pardir:
        path = line._replace(file=os.path.abspath(line.file)).short_file
    region = {"region": {"startLine": line.line}} if line.line > 0 else {}
    uri = quote(os.fsencode(path.replace(os.sep, "/")))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}


def _message(text: str) -> dict[str, str]:
    return {"text": text.translate(_AS_TEXT).replace("](", "\\](")}
