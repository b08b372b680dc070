"""The `l0sim` command. Each subcommand is a module of `l0lab.commands`, imported on use."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from l0lab.commands.restart import restart_for_a_sanitizer
from l0lab.errors import OWN_ERROR_STATUS, InternalError
from l0lab.reports.streams import give_up_stdout, say

_COMMANDS = {
    "bugs": "List the catalogue of upstream bugs, or show one entry in full.",
    "rules": "List the rules that the checks apply, or show one.",
    "steps": "List the steps of the Python adapters that a defect can replace.",
    "repro": "Run a catalogue entry before and after its fix.",
    "run": "Run a scenario written in Python.",
    "replay": "Run the calls in a log from UR's tracing layer.",
    "explain": "Say what an abort, backtrace, leak table or debug output means.",
    "explore": "Search schedules or random programs for a failure, and shrink it.",
    "bench": "Benchmark event pooling, the cost model or the simulator itself.",
    "diff": "Show where the driver calls of two adapters first part.",
    "bisect": "Name the first and last of Intel's releases that have a fault.",
    "exec": "Run an unmodified Level Zero, UR or SYCL program on the simulated device.",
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


class _Commands(click.Group):
    _owns_the_process = False

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            if ctx.resilient_parsing:
                return None
            ctx.fail(f"unknown command {cmd_name!r}. Valid: {', '.join(_COMMANDS)}")
        command: click.Command = import_module(f"l0lab.commands.{cmd_name}").command
        if self._owns_the_process:
            # What was imported stays to the end, so no collection need look at it.
            gc.freeze()
            gc.enable()
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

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


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="l0sim")
def main() -> None:
    """Reproduce Unified Runtime adapter bugs on a simulated Level Zero GPU.

    Start with `l0sim repro --all`. The exit status is 0 with no error finding, 1 with one, 2
    for bad usage or input, and 70 for a bug in l0sim itself.
    """
