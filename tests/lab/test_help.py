"""`--help` groups commands and options by job, and each command has an example."""

import re

import click
import pytest
from cli_rig import l0sim

from l0lab.cli import main
from l0lab.generate.manual.commands import contexts_under

LEAVES = {
    each.command_path: each.command
    for each in contexts_under(click.Context(main, None, "l0sim"))
    if not isinstance(each.command, click.Group)
}


def sections(*words):
    parts = re.split(r"(?m)^(\w[^\n]*):\n", l0sim(*words, "--help").stdout)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def test_commands_stand_under_their_jobs():
    found = sections()
    assert re.findall(r"(?m)^  (\w+)", found["Check a program"]) == [
        "exec",
        "replay",
        "run",
        "explore",
    ]
    assert re.findall(r"(?m)^  (\w+)", found["Set up"]) == ["doctor", "prefetch"]


def test_options_stand_under_their_jobs():
    found = sections("explore")
    assert "--schedules N" in found["Options"]
    assert "--device" in found["What it runs on"]
    assert "--baseline" in found["What counts as a failure"]
    assert "--junit" in found["Outputs"]
    assert "--jobs" in found["Parallel runs"]


@pytest.mark.parametrize("path", LEAVES)
def test_each_command_shows_an_example_and_explains_every_option(path):
    found = sections(*path.split()[1:])
    assert path in found.pop("Examples")
    for option in LEAVES[path].params:
        if isinstance(option, click.Option) and not option.hidden:
            assert option.help, option.opts
            assert re.search(rf"(?m)^  {option.opts[0]}\b", "".join(found.values()))
