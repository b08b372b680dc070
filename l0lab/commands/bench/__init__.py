"""`l0sim bench`. Each benchmark's command is imported on use."""

from importlib import import_module

import click

_BENCHMARKS = {
    "pooling": "Rank event pooling strategies by host time and by the events that they hold.",
    "hardware": "Compare the cost model with measurements on real hardware, or fit it to them.",
    "speed": "Time the simulator itself, beside bare SimPy.",
}


class _Benchmarks(click.Group):
    """The benchmark NAME is `command` in the module `NAME` of this package."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_BENCHMARKS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _BENCHMARKS:
            found: click.Command = import_module(f"{__name__}.{cmd_name}").command
            return found
        if not ctx.resilient_parsing:
            ctx.fail(f"unknown benchmark {cmd_name!r}. Valid: {', '.join(_BENCHMARKS)}")
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Benchmarks"):
            formatter.write_dl(list(_BENCHMARKS.items()))


@click.group("bench", cls=_Benchmarks)
def command() -> None:
    """Run a benchmark."""
