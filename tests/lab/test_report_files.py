"""JUnit, SARIF and HTML files, from every command that reports findings."""

import json
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from cli_rig import BLOCKING, EXAMPLE, l0sim
from log_rig import EXAMPLE_LOG

FILES = "--junit", "out.xml", "--sarif", "out.sarif", "--html", "out.html"
WITH_THE_BUG = "--adapter", "v1", "--defect", BLOCKING
HOSTILE = '<script>alert(1)</script> ]]> {0} [a](b) & "\x1b[31m\x00'


def junit(folder):
    root = ElementTree.parse(folder / "out.xml").getroot()
    failures = root.findall(".//failure")
    assert (int(root.get("failures")), int(root.get("tests"))) == (
        len(failures),
        len(root.findall(".//testcase")),
    )
    return failures


def results(folder):
    sarif = json.loads((folder / "out.sarif").read_text())
    (run,) = sarif["runs"]
    described = {rule["id"] for rule in run["tool"]["driver"]["rules"]}
    assert (sarif["version"], described) == ("2.1.0", {each["ruleId"] for each in run["results"]})
    return run["results"]


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed((folder / "out.html").read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    ("words", "fails"),
    [
        (("run", EXAMPLE), False),
        (("run", EXAMPLE, *WITH_THE_BUG), True),
        (("replay", EXAMPLE_LOG), True),
        (("explore", EXAMPLE, "--schedules", 3), False),
        (("explore", EXAMPLE, "--schedules", 3, *WITH_THE_BUG), True),
        (("repro", BLOCKING), False),
        (("diff", EXAMPLE, "--adapter", "v1", "--adapter", "v1@2025.0.4"), True),
    ],
)
def test_the_files_fail_when_the_command_does(here, words, fails):
    assert l0sim(*words, *FILES).exit_code == fails
    assert bool(junit(here)) == fails
    assert any(each["level"] == "error" for each in results(here)) == fails
    page = Page(here)
    assert (f"l0sim {words[0]}" in page.text, page.links) == (True, ["data:,"])


def test_a_result_stands_at_its_line(here):
    (here / "my script.py").write_text(EXAMPLE.read_text())
    l0sim("run", "my script.py", *WITH_THE_BUG, *FILES)
    place = results(here)[0]["locations"][0]["physicalLocation"]
    assert place == {"artifactLocation": {"uri": "my%20script.py"}, "region": {"startLine": 15}}


def test_the_users_text_stays_text(here):
    (here / "s.py").write_text(f"def scenario(sim):\n    sim.expect(1, 2, {HOSTILE!r})\n")
    assert l0sim("run", "s.py", *FILES).exit_code == 1
    assert "<script>alert(1)</script> ]]>" in junit(here)[0].get("message")
    assert "{{0}} [a\\](b)" in results(here)[0]["message"]["text"]
    page = Page(here)
    assert ("script" in page.tags, "<script>alert(1)</script>" in page.text) == (False, True)


def test_two_files_cannot_share_a_path(here):
    result = l0sim("run", EXAMPLE, "--junit", "out", "--html", "out")
    assert (result.exit_code, (here / "out").exists()) == (2, False)
