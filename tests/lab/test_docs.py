"""The guides' examples run, the links lead somewhere, and the manual stays short."""

import re
import shlex

import click
import pytest
from cli_rig import ROOT, l0sim
from page_rig import PAGES, blocks, shows, text

from l0lab.cli import main
from l0lab.generate.manual.commands import contexts_under
from l0lab.reports.pages import MARK

SCENARIOS = "docs/guides/write-a-scenario.md"
WRITTEN = [page for page in PAGES if MARK.partition("{")[0] not in text(page)]
COMMANDS = {
    each.command_path: each.command for each in contexts_under(click.Context(main, None, "l0sim"))
}


def run_l0sim(line):
    return l0sim(*shlex.split(line, comments=True)[1:])


@pytest.fixture
def folder(here):
    (here / "examples").symlink_to(ROOT / "examples")
    return here


@pytest.mark.parametrize("source", blocks(SCENARIOS, "python"))
def test_each_example_scenario_is_clean(folder, source):
    (folder / "mine.py").write_text(source)
    result = run_l0sim("l0sim run mine.py")
    assert (result.exit_code, "schedule: clean" in result.stdout) == (0, True)


def test_the_first_scenario_shows_its_defect(folder):
    (folder / "mine.py").write_text(blocks(SCENARIOS, "python")[0])
    commands = blocks(SCENARIOS, "sh")[0].splitlines()
    assert [run_l0sim(command).exit_code for command in commands] == [0, 1]


def test_the_way_from_a_log_to_a_scenario(folder):
    commands = blocks("docs/guides/track-down-a-bug.md", "sh")[0].splitlines()
    assert [run_l0sim(command).exit_code for command in commands] == [1, 0, 1]
    assert run_l0sim("l0sim run shrunk_scenario.py --adapter v1@2025.0.3").exit_code == 1
    assert run_l0sim("l0sim run shrunk_scenario.py").exit_code == 0


def test_the_example_files_open(folder):
    (folder / "known.toml").write_text(blocks("docs/guides/ci.md", "toml")[0])
    (folder / "mine.csv").write_text(blocks("docs/guides/model-a-card.md", "text")[0])
    assert run_l0sim("l0sim run examples/blocking_copy.py --suppress known.toml").exit_code == 0
    assert run_l0sim(blocks("docs/guides/model-a-card.md", "sh")[0]).exit_code == 0
    assert run_l0sim("l0sim run examples/blocking_copy.py --device mine.toml").exit_code == 0


def command_lines():
    """Those of the pages' blocks, which include each command's own examples."""
    for page in PAGES:
        for code in blocks(page, "sh"):
            yield from re.findall(r"(?m)(?:^|\| )(l0sim .*)", code.replace("\\\n", ""))


def parse(line):
    words = shlex.split(line, comments=True)
    size = 3 if words[1] == "bench" else 2
    COMMANDS[" ".join(words[:size])].make_context("l0sim", words[size:])


def test_each_shown_command_line_is_one_that_l0sim_takes():
    lines = list(command_lines())
    assert len(lines) > 70
    for line in lines:
        parse(line)
    with pytest.raises(click.UsageError):
        parse("l0sim exec --no-such-option -- ./app")


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_links_lead_to_a_file_and_a_heading(page):
    prose, broken = re.sub(r"(?ms)^```.*?^```$", "", text(page)), []
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", prose):
        path = (ROOT / page).parent / target if target else ROOT / page
        if not path.exists() or (anchor and anchor not in anchors(path)):
            broken.append(f"{target}#{anchor}")
    assert broken == []


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_the_files_that_the_pages_name_exist():
    pattern = r"`((?:adapter|l0lab|l0sim|examples|benchmarks|docs)/[\w./]*)`"
    named = {path for page in WRITTEN for path in re.findall(pattern, text(page))}
    scripts = re.findall(r"`(\w+\.py)[ `]", text("docs/figures.md"))
    paths = [*named, *(f"benchmarks/{script}" for script in scripts)]
    assert len(paths) > 30
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_pages_that_are_not_generated_stay_short():
    assert "docs/reference/rules.md" not in WRITTEN
    assert sum(len(text(page).split()) for page in [*WRITTEN, "CHANGELOG.md"]) <= 15_000


@pytest.mark.parametrize(
    ("shown", "is_shown"),
    [("b 2\nc 3", True), ("a ...\n...\nc 3", True), ("a ...\nc 3", False), ("b", False)],
)
def test_shown_output_is_compared_line_by_line(shown, is_shown):
    assert shows(shown, "a 1\nb 2\nc 3\n") == is_shown
