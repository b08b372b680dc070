"""The options that subcommands share."""

import os
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

import click

from adapter.intel.releases import names_a_build
from l0lab.commands.variables import read_variables
from l0lab.reports.files import is_open_as
from l0lab.running.setup import Setup
from l0sim import DEFAULT_DEVICE, KERNEL_TIMEOUT_S, InputError, Watch, built_in_profiles


def output_path(_: click.Context, __: click.Parameter, path: str | None) -> str | None:
    """The callback of an option whose `-` is standard output, which has other names too."""
    return "-" if path and path != os.devnull and is_open_as(path, 1) else path


def require_a_time(_: click.Context, __: click.Parameter, seconds: float | None) -> float | None:
    """The callback of an option whose range lets nan through."""
    if seconds != seconds:
        raise click.BadParameter("nan is not a time")
    return seconds


json_option = click.option(
    "--json",
    "json_path",
    metavar="FILE",
    callback=output_path,
    help="Write the report as data; - is standard output.",
)
env_option = click.option(
    "--env",
    metavar="NAME=VALUE",
    multiple=True,
    help="Set one of the adapter's variables, on top of those in the shell. Repeatable.",
)
device_option = click.option(
    "--device",
    metavar="PROFILE",
    help=f"{', '.join(built_in_profiles())} or FILE.toml; :N for N cards; bmg,lnl for "
    f"different ones. {DEFAULT_DEVICE} by default.",
)
fault_option = click.option(
    "--fault",
    "faults",
    metavar="KIND:N",
    multiple=True,
    help="Fail the N-th driver call that can: out-of-host-memory, out-of-device-memory, "
    "out-of-resources or device-lost, with :FUNCTION to count only that. stall:N[:TIME] "
    "stops the engine of the N-th command. Repeatable.",
)
suppress_option = click.option(
    "--suppress", metavar="FILE", help="Set aside the known findings in a TOML file."
)
rank_option = click.option(
    "--rank", metavar="N", type=click.IntRange(0), help="The MPI rank to take from a shared log."
)
verdict_option = click.option(
    "--require-verdict",
    is_flag=True,
    help="Also exit with 1 if the run could not be judged, as when it never reached the driver.",
)
skip_check_option = click.option(
    "--skip-check",
    "skipped_checks",
    type=click.Choice([kind.value for kind in Watch]),
    multiple=True,
    help="Run faster without one kind of access checking: of what compiled kernels touch, of "
    "what the host touches, of blocks' ends and frees, or of unwritten memory. Repeatable.",
)

_SETUP_OPTIONS = (
    click.option(
        "--adapter",
        metavar="NAME",
        help="v1 or v2: a model with no bug. v1@RELEASE, v2@RELEASE: with that release's bugs. "
        "intel:RELEASE[:v1|:v2]: Intel's binary. Or the path of a build. By default the device "
        "decides between v1 and v2.",
    ),
    click.option(
        "--defect",
        "defects",
        metavar="NAME",
        multiple=True,
        help="Put a bug into the adapter: one from `l0sim bugs`, or module:OBJECT. Repeatable.",
    ),
    env_option,
    device_option,
    click.option(
        "--schedule",
        metavar="NAME",
        help="timed (default), eager, lazy, random:SEED, pct:SEED or a token from explore.",
    ),
    click.option("--pool", metavar="NAME", help="An event pooling strategy, or module:Class."),
)

_RUN_OPTIONS = (
    fault_option,
    click.option(
        "--pedantic", is_flag=True, help="Also warn of misuse that the driver makes safe."
    ),
    skip_check_option,
    suppress_option,
    click.option(
        "--timeline",
        metavar="FILE",
        help="Write a trace that Perfetto can open, or with FILE.svg a picture of the commands "
        "around the first finding.",
    ),
)


def setup_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that choose a machine and an adapter. They arrive as one `setup`."""

    @wraps(command)
    def with_setup(**arguments: Any) -> None:
        names = "adapter", "defects", "device", "schedule", "pool"
        choices = {name: arguments.pop(name) for name in names}
        find_modules_here([choices["pool"] or "", *choices["defects"]])
        any_name = names_a_build(choices["adapter"]) or bool(arguments.get("words"))
        env = read_variables(arguments.pop("env"), any_name)
        command(setup=Setup(env=env, **choices), **arguments)

    for option in reversed(_SETUP_OPTIONS):
        option(with_setup)
    return with_setup


def run_options(command: Callable[..., None]) -> Callable[..., None]:
    """As `setup_options`, with those of a command that runs a scenario or a log just once."""

    @wraps(command)
    def with_choices(setup: Setup, **arguments: Any) -> None:
        names = "faults", "pedantic", "skipped_checks", "suppress", "timeline"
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


def baseline_option(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--baseline` to the `setup`. It goes below the options that make that."""

    @click.option(
        "--baseline", metavar="REPORT.json", help="Fail only on findings that this report lacks."
    )
    @wraps(command)
    def with_choice(setup: Setup, baseline: str | None, **arguments: Any) -> None:
        command(setup=setup | Setup(baseline=baseline), **arguments)

    return with_choice


def kernel_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options on compiled kernels to the `setup`. It goes below those that make that."""

    @click.option(
        "--kernels",
        type=click.Choice(("on", "off")),
        default="on",
        help="With off, compiled kernels take simulated time and are not run, and nothing is "
        "installed for them.",
    )
    @click.option(
        "--kernel-timeout",
        metavar="SECONDS",
        type=click.FloatRange(0, min_open=True),
        callback=require_a_time,
        help=f"The real time that one compiled kernel may take.  [default: {KERNEL_TIMEOUT_S:g}]",
    )
    @wraps(command)
    def with_choices(
        setup: Setup, kernels: str, kernel_timeout: float | None, **arguments: Any
    ) -> None:
        choices = Setup(kernels=kernels == "on", kernel_timeout_s=kernel_timeout)
        command(setup=setup | choices, **arguments)

    return with_choices


def find_modules_here(names: Iterable[str]) -> None:
    """A console script, unlike `python -m`, does not look in the current folder for a module."""
    if any(":" in name for name in names):
        sys.path.append(os.getcwd())
