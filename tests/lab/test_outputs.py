"""An output destroys no other file, keeps no secret, and its failure loses no finding."""

import json
import os
import re
import shutil
import stat

import pytest
from cli_rig import BLOCKING, EXAMPLE, l0sim, shell
from log_rig import text_of

from l0lab import Setup, run_scenario
from l0lab.catalogue import find_entry
from l0sim import InputError

RULE = "UR-BLOCKING-RETURNED-EARLY"
FAILING = f"app.py --defect {BLOCKING}"
NOWHERE = "/proc/report"  # Not even root can make a file there.


@pytest.fixture(autouse=True)
def files(here):
    shutil.copy(EXAMPLE, "app.py")
    (here / "app.log").write_text(text_of("blocking-busy-2025.2.2.log"))
    (here / "card.toml").write_text('format = 1\nbase = "pvc"\n')
    (here / "known.toml").write_text("format = 1\n")
    (here / "helper.py").write_text("VALUE = 1\n")
    (here / "own.py").write_text(
        "from l0lab import Setup\n"
        'SETUP = Setup(device="card.toml", suppress="known.toml", timeline="own.json")\n'
        "def scenario(sim):\n    import helper\n    sim.queue()\n"
    )
    (here / "old").write_text("mine")
    os.link("app.log", "linked")
    os.link("old", "twin")
    os.symlink("app.log", "pointer")


@pytest.mark.parametrize(
    "line",
    [
        "replay app.log --json linked",
        "replay app.log --timeline pointer",
        "replay app.log --json old --timeline twin",
        "replay app.log --json new --timeline ./new",
        "run app.py --device card.toml:2 --json card.toml",
        "run own.py --json card.toml",
        "run own.py --json known.toml",
        "run own.py --json own.json",
        "explore own.py --output helper.py",
        "explore app.log --output app.log",
        "explore app.py --json new --output new",
        "explore app.py --json - --output -",
        "diff app.log --adapter v1 --adapter v2 --json app.log",
        "bisect own.py --json card.toml",
        "bugs --json helper.py",
        "exec --json old --log old -- true",
        "exec --log new --timeline new -- true",
        "exec --log old -- true --input=old",
        "exec --log old -- sh -c true;./old",
        "exec --suppress known.toml --log known.toml -- true",
        "bench pooling --workload app.log --csv linked",
        "bench pooling --device card.toml:2 --html card.toml",
        "bench hardware --device card.toml:2 --fit card.toml",
    ],
)
def test_an_output_that_names_an_input_or_another_output_is_refused(here, line):
    before = {path: path.read_bytes() for path in here.iterdir()}
    result = l0sim(*line.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert re.search("is an input|both name|is a Python file", result.stderr)
    assert {path: path.read_bytes() for path in here.iterdir() if path.is_file()} == before


def test_standard_input_is_an_input_too(here):
    assert shell("l0sim replay - --json app.log < app.log").returncode == 2
    assert (here / "app.log").read_text() == text_of("blocking-busy-2025.2.2.log")


@pytest.mark.parametrize(
    "output", ["/dev/stdout >> old", "/dev/stderr 2>> old", "/dev/fd/3 3>> old", "old >> old"]
)
def test_a_stream_that_the_shell_opened_is_appended_to(here, output):
    assert shell(f"l0sim run app.py --json {output}").returncode == 0
    text = (here / "old").read_text()
    assert (text[:4], json.loads(text[4:])["verdict"]) == ("mine", "clean")


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_rewritten_file_keeps_its_mode(here, mode):
    os.chmod("old", mode)
    l0sim("run", "app.py", "--json", "old")
    assert stat.S_IMODE(os.stat("old").st_mode) == mode
    assert json.loads((here / "old").read_text())["verdict"] == "clean"


@pytest.mark.parametrize("path", [NOWHERE, "/dev/full"])
@pytest.mark.parametrize(
    "line",
    [
        f"run {FAILING} --timeline",
        f"run {FAILING} --json",
        "replay app.log --timeline",
        f"explore {FAILING} --output",
    ],
)
def test_a_finding_outlives_an_output_that_cannot_be_written(line, path):
    result = l0sim(*line.split(), path)
    assert (result.exit_code, f"error {RULE}" in result.stdout) == (1, True)
    assert f"cannot write {path}" in result.stderr


def test_with_no_finding_such_an_output_is_bad_usage():
    for option in ("--timeline", "--json"):
        assert l0sim("run", "app.py", option, NOWHERE).exit_code == 2
    with pytest.raises(InputError, match="cannot write"):
        run_scenario(find_entry(BLOCKING).cases[0].scenario, Setup(timeline=NOWHERE))


def test_a_search_in_a_read_only_folder_prints_its_scenario(here, monkeypatch):
    monkeypatch.chdir("/proc")
    result = l0sim("explore", here / "app.py", "--defect", BLOCKING)
    assert (result.exit_code, "def scenario(sim):" in result.stdout) == (1, True)


def test_a_finding_outlives_an_exception_in_the_scenario(here):
    (here / "app.py").write_text("def scenario(sim):\n    sim.expect(1, 2)\n    {}[0]\n")
    result = l0sim("run", "app.py")
    assert result.exit_code == 2
    assert re.search("app.py:3: KeyError.*error SCENARIO-EXPECTATION", result.stderr, re.DOTALL)


@pytest.mark.parametrize(
    ("line", "status"),
    [(f"run {FAILING}", 1), (f"run {FAILING} --json -", 1), ("run app.py", 2), ("--help", 2)],
)
def test_a_full_standard_output_is_a_message(line, status):
    run = shell(f"l0sim {line} > /dev/full")
    assert (run.returncode, "No space left" in run.stderr) == (status, True)
    assert (RULE in run.stderr) == (status == 1)


def test_a_closed_standard_output_is_a_message():
    run = shell(f"l0sim run {FAILING} >&-")
    assert (run.returncode, RULE in run.stderr, "it is closed" in run.stderr) == (1, True, True)


@pytest.mark.parametrize("indent", ["", "    "], ids=["at its top", "in its scenario"])
@pytest.mark.parametrize("line", ["run --json", "run --timeline", "explore --output"])
def test_an_output_stays_here_though_the_script_leaves(here, line, indent):
    (here / "elsewhere").mkdir()
    (here / "elsewhere/old").write_text("mine")
    with (here / "app.py").open("a") as script:
        script.write(f"{indent}import os; os.chdir('elsewhere')\n")
    command, option = line.split()
    assert l0sim(command, *FAILING.split(), option, "old").exit_code == 1
    assert ((here / "elsewhere/old").read_text(), (here / "old").read_text() != "mine") == (
        "mine",
        True,
    )


def test_a_reader_that_leaves_early_changes_no_status():
    assert shell("set -o pipefail; l0sim run app.py | true").returncode == 0


def test_full_memory_is_a_message(here):
    (here / "app.py").write_text("def scenario(sim):\n    sim.host.read(sim.host.malloc(2**60), 1)")
    result = l0sim("run", "app.py")
    assert (result.exit_code, "out of memory" in result.stderr) == (2, True)


@pytest.mark.parametrize("name", ["-x.log", "a b'c$HOME.log", "two\nlines.log", "caf\udce9.log"])
def test_again_works_for_any_file_name(name):
    shutil.copy("app.log", name)
    first = l0sim("replay", "--adapter", "v1@2025.2.2", "--", name).stdout
    second = shell(re.search("again: (.*)", first)[1])
    assert (second.returncode, second.stdout) == (1, first)


def test_a_worker_runs_no_module_that_lies_in_the_current_folder(here):
    for name in ("random", "signal", "pickle", "selectors"):
        (here / f"{name}.py").write_text("open('ran', 'w')\n")
    assert shell(f"l0sim explore {BLOCKING} --schedules 4 --jobs 2").returncode == 0
    assert not (here / "ran").exists()
