"""Scenario files: how they are read, and whose line a failure points at."""

import json
import sys

import pytest
from click.testing import CliRunner

from l0lab.cli import main

NOTING = "def scenario(sim):\n    sim.note('d\u00e9j\u00e0 ' + sim.ur.adapter)\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(source, *options):
        (tmp_path / "mine.py").write_bytes(source if isinstance(source, bytes) else source.encode())
        words = ["run", "mine.py", "--json", "-", *options]
        return CliRunner().invoke(main, words, catch_exceptions=False)

    return run


def body(*lines):
    return "def scenario(sim):\n    queue = sim.queue()\n" + "".join(f"    {x}\n" for x in lines)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("sim.ur.queue_finnish(queue)", "AttributeError"),
        ("sim.ur.queue_finish(sim.context)", "wants a UR queue"),
        ("sim.ur.event_wait(queue)", "wants a list of events"),
        ("sim.ur.enqueue_usm_fill(queue, bytearray(8), b'a', 8)", "wants a pointer"),
        ("sim.ur.enqueue_usm_fill(queue, sim.usm('host', 8), 7, 8)", "TypeError"),
        ("sim.usm('gpu', 8)", "Valid: host, device, shared"),
        ("sim.host.read(sim.usm('host', 8), 9)", "IndexError"),
        ("sim.host.join(sim.host.spawn(lambda: {}['key']))", "KeyError"),
        ("import json; json.loads('{')", "JSONDecodeError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("scenario(sim)", "RecursionError"),
        ("if queue", "SyntaxError"),
    ],
)
def test_an_exception_points_at_the_users_line(run, line, problem):
    result = run(body(line))
    assert (result.exit_code, result.stdout) == (2, "")
    number = "" if problem == "RecursionError" else "3: "
    assert result.stderr.startswith(f"Error: mine.py:{number}")
    assert problem in result.stderr
    assert len(result.stderr.splitlines()) < 6


def test_an_exception_in_a_kernel_points_at_the_kernel(run):
    launch = "sim.ur.enqueue_kernel_launch(queue, sim.kernel(KernelCode('k', lambda: 1 / 0)))"
    result = run(body("from l0sim import KernelCode", launch, "sim.ur.queue_finish(queue)"))
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: mine.py:4: ZeroDivisionError")


def test_an_exception_in_a_neighbouring_module_names_both_files(run, tmp_path):
    (tmp_path / "neighbour_of_mine.py").write_text("def fail():\n    raise ValueError('no')\n")
    result = run(body("import neighbour_of_mine", "neighbour_of_mine.fail()"))
    assert "neighbour_of_mine.py:2: ValueError: no" in result.stderr
    assert "called from mine.py:4" in result.stderr


@pytest.mark.parametrize(
    ("line", "rule", "message"),
    [
        ("assert queue is None, 'why'", "SCENARIO-EXPECTATION", "an assertion failed: why"),
        ("sim.expect(b'abc', b'abd')", "SCENARIO-EXPECTATION", "got 63, expected 64"),
        ("sim.ur.event_wait([])", "SCENARIO-CALL-FAILED", "UR_RESULT_ERROR_INVALID_VALUE"),
    ],
)
def test_a_failed_check_or_call_is_a_finding_on_that_line(run, line, rule, message):
    result = run(body(line))
    (finding,) = json.loads(result.stdout)["findings"]
    assert (result.exit_code, finding["rule"], finding["locations"]) == (1, rule, ["mine.py:3"])
    assert message in finding["message"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "defines a plain function `scenario(sim)`"),
        ("def scenario():\n    pass\n", "plain function"),
        ("def scenario(sim):\n    yield\n", "plain function"),
        ("async def scenario(sim):\n    pass\n", "plain function"),
        (NOTING + "SETUP = {}\n", "must be an l0lab.Setup"),
        (NOTING.encode("utf-16"), "UTF-16"),
        (NOTING.encode("cp1252"), "utf-8"),
        ("#" * (16 * 2**20 + 1), "limit of 16 MiB"),
        ("x = " + "[" * 100_000, "mine.py:1: SyntaxError: too many nested"),
        ("x = " + "-" * 100_000 + "1", "nests too deeply"),
    ],
    ids=lambda value: "" if len(value) > 30 else None,
)
def test_a_file_that_is_no_scenario_is_refused_briefly(run, source, cause):
    result = run(source)
    assert (result.exit_code, cause.lower() in result.stderr.lower()) == (2, True)
    assert len(result.stderr) < 500


@pytest.mark.parametrize("source", [NOTING, "\ufeff" + NOTING.replace("\n", "\r\n")])
def test_a_file_from_a_windows_editor_reads_the_same(run, source):
    assert json.loads(run(source).stdout)["notes"] == ["d\u00e9j\u00e0 v1"]


@pytest.mark.parametrize(("options", "adapter"), [([], "v2"), (["--adapter", "v1"], "v1")])
def test_options_override_the_files_setup(run, options, adapter):
    source = "from l0lab import Setup\nSETUP = Setup(adapter='v2', device='dg2')\n" + NOTING
    report = json.loads(run(source, *options).stdout)
    assert (report["adapter"], report["device"]) == (adapter, "dg2")
