"""A digest as the JUnit XML that CI systems read."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from l0lab.reports.digest import Digest
from l0lab.reports.xml_text import legal_in_xml

_GROUP_AND_NAME = re.compile(r"(.+?)::(.+)|([\w/]+)\.(\w\S*)")


def render_junit(digest: Digest) -> str:
    checks, suite_name = digest.checks, f"l0sim {digest.command}"
    counts = {
        "tests": str(len(checks)),
        "failures": str(sum(bool(check.failure) for check in checks)),
        "errors": "0",
        "skipped": str(sum(bool(check.skipped) for check in checks)),
    }
    root = Element("testsuites", counts)
    suite = SubElement(root, "testsuite", {"name": suite_name, **counts})
    for check in checks:
        parts = _GROUP_AND_NAME.fullmatch(check.name) if check.name != digest.subject else None
        group, name = filter(None, parts.groups()) if parts else (suite_name, check.name)
        case = SubElement(suite, "testcase", classname=group, name=name)
        if check.failure:
            SubElement(case, "failure", message=check.failure).text = check.text or check.failure
            continue
        if check.skipped:
            SubElement(case, "skipped", message=check.skipped)
        if check.text:
            SubElement(case, "system-out").text = check.text
    SubElement(suite, "system-out").text = digest.outcome
    ElementTree.indent(root)
    text = ElementTree.tostring(root, "unicode")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{legal_in_xml(text)}\n'
