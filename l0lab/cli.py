"""The `l0sim` command. Each subcommand is a module of `l0lab.commands`, imported on use."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click

from l0lab.commands.help import LazyGroup
from l0lab.commands.restart import restart_for_a_sanitizer
from l0lab.errors import OWN_ERROR_STATUS, InternalError
from l0lab.reports.streams import give_up_stdout, say

_JOBS = {
    "Check a program": {
        "exec": "Run an unmodified SYCL, dpnp, UR or Level Zero program.",
        "replay": "Run the calls in a log from UR's tracing layer.",
        "run": "Run a scenario: UR calls written in Python.",
        "explore": "Search schedules for a failure, and shrink it.",
    },
    "Track down an adapter's bug": {
        "explain": "Say what a pasted abort, backtrace or leak table means.",
        "bugs": "List the catalogue of known bugs, or show one.",
        "repro": "Run a known bug before and after its fix.",
        "bisect": "Name the first and last of Intel's releases with a fault.",
        "diff": "Show where the driver calls of two adapters first part.",
    },
    "Measure": {"bench": "Benchmark event pooling, the cost model or l0sim itself."},
    "Look up": {
        "rules": "List the checks' rules, or show one with examples.",
        "steps": "List the steps of the Python adapters that a defect can replace.",
    },
    "Set up": {
        "doctor": "Say what is installed and what is missing.",
        "prefetch": "Download and build everything now, for an offline machine.",
    },
}
_NOT_OUR_BUGS = click.ClickException, click.Abort, click.exceptions.Exit, MemoryError, OSError


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which is how a CI system says Ctrl-C."""


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    def terminate(*_: object) -> None:
        raise _Terminated

    previous = None
    with suppress(ValueError):  # Only the main thread may handle signals.
        previous = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        if previous is not None:
            signal.signal(signal.SIGTERM, previous)


def _give_up(message: str, error: BaseException, status: int) -> NoReturn:
    """The notes of `error` hold what was found before it."""
    say("\n".join([message, *getattr(error, "__notes__", ())]))
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        give_up_stdout()
    sys.exit(status)


class _Commands(LazyGroup):
    _owns_the_process = False

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = super().get_command(ctx, cmd_name)
        if self._owns_the_process:
            # What was imported stays to the end, so no collection need look at it.
            gc.freeze()
            gc.enable()
        return command

    def main(self, *args: Any, **options: Any) -> Any:
        try:
            # With arguments of its caller's, this is not the process's own command.
            if not args and options.get("args") is None:
                restart_for_a_sanitizer(sys.argv[1:])
                self._owns_the_process = True
                gc.disable()
            with _unwinding_on_sigterm():
                return super().main(*args, **options)
        except MemoryError as error:
            _give_up(f"Error: out of memory. {error}".strip(), error, 2)
        except OSError as error:
            _give_up(f"Error: {error}", error, 2)

    def invoke(self, ctx: click.Context) -> Any:
        from l0sim import InputError

        try:
            return super().invoke(ctx)
        except InputError as error:
            _give_up(f"Error: {error}", error, 2)
        except KeyboardInterrupt as error:
            # click would exit with 1, which here means error findings.
            number = signal.SIGTERM if isinstance(error, _Terminated) else signal.SIGINT
            _give_up("Interrupted.", error, 128 + number)
        except _NOT_OUR_BUGS:
            raise
        except Exception as error:
            own = InternalError.of(error)
            _give_up(f"{own.trace}\nInternal error: {own}", own, OWN_ERROR_STATUS)


@click.group(
    cls=_Commands,
    package="l0lab.commands",
    noun="command",
    jobs=_JOBS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="l0sim")
def main() -> None:
    """Find races, leaks and adapter bugs on a simulated Intel GPU.

    Start with `l0sim exec -- ./your_program`, or with `l0sim repro --all`. `l0sim COMMAND --help`
    has examples.

    The exit status is 0 with no error finding, 1 with one, 2 for bad usage or input, 70 for a bug
    in l0sim itself, and 130 or 143 after Ctrl-C or SIGTERM.
    """
