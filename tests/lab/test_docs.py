"""The manual's examples run, its links lead somewhere, and it describes every public name."""

import inspect
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import adapter
import l0lab
import l0sim
from adapter.common.settings import variable_names
from l0lab.cli import main

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))}


def text(page):
    return PAGES[page].read_text("utf-8")


def examples(page):
    return re.findall(r"```python\n(.*?)```", text(page), re.DOTALL)


def run_l0sim(line):
    return CliRunner().invoke(main, shlex.split(line)[1:], catch_exceptions=False)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("source", examples("scenarios.md"))
def test_each_example_scenario_is_clean(folder, source):
    (folder / "mine.py").write_text(source)
    result = run_l0sim("l0sim run mine.py")
    assert (result.exit_code, "schedule: clean" in result.stdout) == (0, True)


def test_the_first_scenario_shows_its_defect(folder):
    (folder / "mine.py").write_text(examples("scenarios.md")[0])
    commands = re.findall(r"^l0sim run mine.py.*", text("scenarios.md"), re.MULTILINE)
    assert [run_l0sim(command).exit_code for command in commands] == [0, 1]


@pytest.mark.parametrize("source", examples("python-api.md"))
def test_each_api_example_keeps_its_own_assertions(source):
    assert "assert " in source
    exec(source, {})


def test_the_way_from_a_log_to_a_scenario(folder):
    commands = re.findall(r"^ +(l0sim \w+ examples/.*)", text("reproducing.md"), re.MULTILINE)
    assert [run_l0sim(command).exit_code for command in commands] == [1, 0, 1]
    assert run_l0sim("l0sim run shrunk_scenario.py --adapter v1@2025.0.3").exit_code == 1
    assert run_l0sim("l0sim run shrunk_scenario.py").exit_code == 0


def test_the_finding_in_the_readme_is_the_real_one():
    shown = re.search(r"```\n(error .*?)```", text("README.md"), re.DOTALL)[1]
    printed = run_l0sim("l0sim repro blocking-copy-left-in-batch").stdout
    assert [line for line in shown.splitlines() if line.strip() not in printed] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_a_file_and_a_heading(page):
    broken = []
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text(page)):
        path = PAGES[page].parent / (target or page)
        if not path.exists() or (anchor and anchor not in anchors(path)):
            broken.append(f"{target}#{anchor}")
    assert broken == []


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("package", [l0sim, adapter, l0lab])
def test_every_public_name_is_described(package):
    described = set(
        re.findall(
            r"\w+", " ".join(re.findall(r"`[^`]+`", text("python-api.md").replace("```", "")))
        )
    )
    assert set(package.__all__) - described == set()


def test_every_variable_is_listed():
    words = set(re.findall(r"\w+", text("variables.md")))
    assert [name for name, *_ in variable_names() if name.removeprefix("UR_L0_") not in words] == []


@pytest.mark.parametrize(
    "function",
    [
        *(l0lab.run_scenario, l0lab.replay_log, l0sim.load_profile, l0sim.Machine, l0lab.Setup),
        *(
            getattr(l0sim.Host, name)
            for name in ("malloc", "read", "write", "spawn", "join", "lock")
        ),
    ],
)
def test_the_manual_gives_arguments_their_real_names(function):
    shown = re.search(rf"`{function.__name__}\(([^`]*)\)`", text("python-api.md"))[1]
    names = {re.match(r"\*?(.*?)(=|$)", each)[1] for each in shown.split(", ")}
    assert names <= inspect.signature(function).parameters.keys()
