"""Every name that a release promised is still there, and means the same.

A line of the list is `rule ID`, `entry NAME`, `l0sim COMMAND --FLAG`, or a dotted name. That may be
followed by `= VALUE` for a member of an enum, or by `(ARGUMENT)` or `(ARGUMENT at POSITION)`.
"""

import inspect
import pkgutil
import re
from pathlib import Path

import click
import pytest

from adapter.defects import defect_names
from l0lab.catalogue import entries
from l0lab.cli import main
from l0lab.running.rulebook import all_rules

NAMES = Path(__file__).parents[1] / "data/released/names.txt"


def still_holds(line):
    match line.split():
        case ["rule", rule]:
            return rule in all_rules()
        case ["entry", name]:
            return name in entries() and name in defect_names()
        case ["l0sim", *commands, flag]:
            return flag in flags_of(commands)
    parts = re.fullmatch(r"([\w.]+)(?: = (.*)|\((\w+)(?: at (\d+))?\))?", line)
    name, value, argument, position = parts.groups()
    try:
        thing = pkgutil.resolve_name(name.replace(".", ":", 1))
    except AttributeError:
        return False
    if value is not None:
        return str(thing.value) == value
    return argument is None or takes(thing, argument, position)


def flags_of(commands):
    context = click.Context(command := main)
    for name in commands:
        command = command.get_command(context, name)
    options = command.get_params(context)
    return {flag for option in options for flag in (*option.opts, *option.secondary_opts)}


def takes(function, argument, position):
    parameters = inspect.signature(function).parameters
    if position is not None:
        positional = [name for name, p in parameters.items() if p.kind <= p.POSITIONAL_OR_KEYWORD]
        return positional[int(position) :][:1] == [argument]
    return argument in parameters and parameters[argument].kind != inspect.Parameter.POSITIONAL_ONLY


def test_every_released_name_still_holds():
    lines = NAMES.read_text("utf-8").splitlines()
    assert len(lines) > 1700
    assert [line for line in lines if not still_holds(line)] == []


@pytest.mark.parametrize(
    "line",
    [
        "rule ZE-LEEK",
        "entry no-such-bug",
        "l0sim bench speed --schedule",
        "l0sim.Host.free",
        "l0sim.FreePolicy.DEFER = 1",
        "l0sim.Host.read(address)",
        "l0sim.Host.read(size at 1)",
        "l0sim.Machine(moves_bytes at 2)",
    ],
)
def test_a_name_that_is_gone_or_changed_is_noticed(line):
    assert not still_holds(line)
