"""The options that spread work over cores or machines."""

from collections.abc import Callable

import click

from l0lab.executors import MAX_JOBS


def executor_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that arrive as `jobs` and `scheduler`, for `open_executor`."""
    click.option(
        "--scheduler",
        metavar="ADDRESS",
        help="Run on this Dask scheduler's workers. They need l0sim, and are sent your scripts, "
        "their modules, logs and profiles. A COMMAND must be there already.",
    )(command)
    click.option(
        "--jobs",
        metavar="N",
        type=click.IntRange(1, MAX_JOBS),
        default=1,
        help="Run on N local processes. The results are the same.",
    )(command)
    return command
