"""What goes to a worker with a program."""

import os
from pathlib import Path

import pytest

from l0lab import Setup
from l0lab.running.again import again
from l0lab.search.shell import Shell
from l0lab.search.targets import CommandTarget
from l0sim import InputError


@pytest.fixture
def shell(here, monkeypatch):
    Path("program").write_text("#!/bin/sh\n")
    Path("program").chmod(0o755)
    monkeypatch.setenv("UR_L0_DEBUG", "1")
    monkeypatch.setenv("API_TOKEN", "the user's")
    return Shell.here("./program")


def test_a_worker_gets_the_folder_and_the_runtimes_variables_and_no_other(shell, monkeypatch):
    assert "the user's" not in repr(shell)
    monkeypatch.chdir("/")
    monkeypatch.setenv("UR_L0_SERIALIZE", "2")
    monkeypatch.setenv("API_TOKEN", "the worker's")
    with shell.entered() as variables:
        assert os.getcwd() == shell.folder
        found = [variables.get(name) for name in ("UR_L0_DEBUG", "UR_L0_SERIALIZE", "API_TOKEN")]
    assert found == ["1", None, "the worker's"]


def test_another_file_of_that_name_is_refused(shell):
    Path("other").write_text("#!/bin/sh\nexit 1\n")
    Path("other").chmod(0o755)
    Path("other").replace("program")
    with pytest.raises(InputError, match="a worker has another file"), shell.entered():
        pass


def test_the_line_that_repeats_a_run_has_one_separator_before_the_program():
    words, program = CommandTarget(("./app", "--", "x")).command()
    assert again(words, Setup(), program) == "l0sim exec -- ./app -- x"
