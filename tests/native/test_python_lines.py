"""The user's line in a Python program. L0SIM_TEST_PYTHONS names more interpreters, as PATH does."""

import os
import sys
from pathlib import Path

import pytest
from place_rig import copies_of

PROGRAM = Path(__file__).with_name("python_lines.py")
OTHERS = filter(None, os.environ.get("L0SIM_TEST_PYTHONS", "").split(os.pathsep))
pytestmark = pytest.mark.parametrize("python", [sys.executable, *OTHERS])


def test_each_call_is_at_the_users_line_past_a_library(python, tmp_path):
    copies = copies_of(python, PROGRAM, tmp_path)
    size, with_no_frame_of_the_users = copies.pop(-2)
    assert (size, with_no_frame_of_the_users.source) == (4000, None)
    assert str(with_no_frame_of_the_users) == "library.py:2"
    assert [place.source.line for _, place in copies] == [size for size, _ in copies]
    files = [os.path.relpath(place.source.file, tmp_path) for _, place in copies]
    assert files[-6:-1] == [
        "site-packages/test_installed.py",
        "é/mine233.py",
        "日本/mine26085.py",
        "\N{SNAKE}/mine128013.py",
        "\udce9/mine56553.py",
    ]
    assert [place.source.file for _, place in copies[:-6]] == [str(PROGRAM)] * 29


@pytest.mark.parametrize("code", ["ctypes.string_at(8)", "ctypes.CFUNCTYPE(None)(8)()"])
def test_a_crash_is_at_the_users_line(execute, python, code):
    start = "import ctypes; ctypes.CDLL('libze_loader.so.1').zeInit(0)"
    run = execute(python, "-c", f"{start}\n\n{code}")
    (crash,) = run.report["findings"]
    assert (crash["rule"], crash["source"]) == ("PROGRAM-CRASHED", {"file": "<string>", "line": 3})
    assert not crash["stack"][0]["is_users"]


def test_a_crash_that_was_not_seen_is_not_put_at_the_last_call(execute, python):
    start = "import ctypes, os; ctypes.CDLL('libze_loader.so.1').zeInit(0)"
    run = execute(python, "-c", f"{start}\nos.execlp('sh', 'sh', '-c', 'kill -SEGV $$')")
    (crash,) = run.report["findings"]
    assert (crash["rule"], crash["source"]) == ("PROGRAM-CRASHED", None)
    assert [side["source"]["line"] for side in crash["sides"]] == [1]
