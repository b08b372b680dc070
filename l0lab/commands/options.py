"""The options that subcommands share, and how a run's report is given out."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import wraps
from typing import Any, NoReturn

import click

from l0lab.reports.files import check_distinct, check_output, write_json
from l0lab.reports.text import render_run
from l0lab.running.result import Run
from l0lab.running.runner import users_code
from l0lab.running.setup import Setup
from l0sim import InputError

json_option = click.option(
    "--json", "json_path", metavar="FILE", help="Write the report as data; - is standard output."
)

_SETUP_OPTIONS = (
    click.option(
        "--adapter",
        metavar="NAME",
        help="v1, v2, v1@RELEASE or v2@RELEASE. By default the device decides.",
    ),
    click.option(
        "--defect",
        "defects",
        metavar="NAME",
        multiple=True,
        help="Put a bug from `l0sim bugs` into the adapter. Repeatable.",
    ),
    click.option(
        "--env",
        metavar="NAME=VALUE",
        multiple=True,
        help="Set one of the adapter's variables; the shell's are not read. Repeatable.",
    ),
    click.option(
        "--device",
        metavar="PROFILE",
        help="pvc (default), pvc-1550, pvc-1550-composite, dg2, bmg or FILE.toml; :N for N cards.",
    ),
    click.option("--schedule", metavar="NAME", help="timed (default), eager, lazy or random:SEED."),
    click.option("--pool", metavar="NAME", help="An event pooling strategy, or module:Class."),
)

_RUN_OPTIONS = (
    click.option(
        "--fault",
        "faults",
        metavar="KIND:N",
        multiple=True,
        help="Fail the N-th driver call that can: out-of-host-memory, out-of-device-memory, "
        "out-of-resources or device-lost, with :FUNCTION to count only that. stall:N[:TIME] "
        "stops the engine of the N-th command. Repeatable.",
    ),
    click.option(
        "--pedantic", is_flag=True, help="Also warn of misuse that the driver makes safe."
    ),
    click.option("--suppress", metavar="FILE", help="Set aside the known findings in a TOML file."),
    click.option("--timeline", metavar="FILE", help="Write a trace that Perfetto can open."),
)


def setup_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that choose a machine and an adapter. They arrive as one `setup`."""

    @wraps(command)
    def with_setup(**arguments: Any) -> None:
        names = "adapter", "defects", "device", "schedule", "pool"
        choices = {name: arguments.pop(name) for name in names}
        if ":" in (choices["pool"] or ""):
            # A console script, unlike `python -m`, does not look in the current folder.
            sys.path.append(os.getcwd())
        command(setup=Setup(env=parse_variables(arguments.pop("env")), **choices), **arguments)

    for option in reversed(_SETUP_OPTIONS):
        option(with_setup)
    return with_setup


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    """As `setup_options`, with those of a command that runs a scenario or a log just once."""

    @wraps(command)
    def with_choices(setup: Setup, **arguments: Any) -> None:
        names = "faults", "pedantic", "suppress", "timeline"
        choices = {name: arguments.pop(name) for name in names}
        command(setup=setup | Setup(**choices), **arguments)

    for option in reversed(_RUN_OPTIONS):
        option(with_choices)
    return setup_options(with_choices)


def checks_option(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--no-checks` to the `setup`. It goes below `run_options`."""

    @click.option("--no-checks", is_flag=True, help="Run faster, and find only hangs and crashes.")
    @wraps(command)
    def with_choice(setup: Setup, no_checks: bool, **arguments: Any) -> None:
        if no_checks and setup.pedantic:
            raise InputError("--pedantic adds checks and --no-checks turns them off. Give only one")
        command(setup=setup | Setup(checks=not no_checks), **arguments)

    return with_choice


def check_outputs(setup: Setup, json_path: str | None, *inputs: str) -> None:
    """Refuse, before the run, a report or a timeline that cannot be written where it is asked."""
    timeline = None if setup.timeline is None else os.fspath(setup.timeline)
    if timeline == "-":
        raise InputError("--timeline takes a file, as standard output has the report")
    check_distinct(json_path, "--timeline", timeline)
    for output in (json_path, timeline):
        check_output(output, *inputs, setup.device, setup.suppress.path if setup.suppress else None)


def parse_variables(assignments: tuple[str, ...]) -> dict[str, str]:
    variables = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--env takes NAME=VALUE, as in SYCL_UR_TRACE=2, not {assignment!r}")
        variables[name] = value
    return variables


@contextmanager
def running_users_code(json_path: str | None) -> Iterator[None]:
    """Keep what that code prints out of a report on standard output, and blame its own lines."""
    with redirect_stdout(sys.stderr if json_path == "-" else sys.stdout), users_code():
        yield


def again(words: list[str], setup: Setup) -> str:
    """Return the command that repeats a run."""
    return shlex.join(["l0sim", *words, *setup.options()])


def conclude(text: str, data: object, json_path: str | None, failed: bool) -> NoReturn:
    """Give out a report in the forms that were asked for, and exit."""
    if json_path != "-":
        click.echo(text.encode(errors="backslashreplace").decode())
    if json_path is not None:
        write_json(json_path, data)
    raise click.exceptions.Exit(int(failed))


def conclude_run(run: Run, command: str, json_path: str | None) -> NoReturn:
    conclude(render_run(run, command), run.as_data(), json_path, bool(run.errors))
