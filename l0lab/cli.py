"""The `l0sim` command. Each subcommand is a module of `l0lab.commands`, imported on use."""

from importlib import import_module
from typing import Any

import click

_COMMANDS = {
    "bugs": "List the catalogue of upstream bugs, or show one entry in full.",
    "rules": "List the rules that the checks apply, or show one.",
    "repro": "Run a catalogue entry before and after its fix.",
    "run": "Run a scenario written in Python.",
    "replay": "Run the calls in a log from UR's tracing layer.",
    "explore": "Search schedules or random programs for a failure, and shrink it.",
    "bench": "Benchmark event pooling, the cost model or the simulator itself.",
    "diff": "Show where the driver calls of two adapters first part.",
    "bisect": "Name the first and last of Intel's releases that have a fault.",
    "exec": "Run an unmodified Level Zero, UR or SYCL program on the simulated device.",
}


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            if ctx.resilient_parsing:
                return None
            ctx.fail(f"unknown command {cmd_name!r}. Valid: {', '.join(_COMMANDS)}")
        command: click.Command = import_module(f"l0lab.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return self._invoke_with_input_errors(ctx)
        except KeyboardInterrupt:
            # click would exit with 1, which here means error findings.
            click.echo("Interrupted.", err=True)
            ctx.exit(130)

    def _invoke_with_input_errors(self, ctx: click.Context) -> Any:
        from l0sim import InputError

        try:
            return super().invoke(ctx)
        except InputError as error:
            raise _BadInput(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="l0sim")
def main() -> None:
    """Reproduce Unified Runtime adapter bugs on a simulated Level Zero GPU.

    Start with `l0sim repro --all`. The exit status is 0 with no error finding, 1 with one, and 2
    for bad usage or input.
    """
