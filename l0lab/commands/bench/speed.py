"""`l0sim bench speed`."""

import platform

import click
import simpy
from attrs import asdict

from l0lab.bench.speed.timing import Speed, measure
from l0lab.commands.help import Command
from l0lab.commands.options import json_option
from l0lab.commands.reporting import conclude
from l0lab.reports.files import check_outputs
from l0lab.reports.text import table
from l0lab.results.run import FORMAT


@click.command(
    "speed",
    cls=Command,
    examples=[
        "l0sim bench speed",
    ],
)
@click.option(
    "--rounds",
    type=click.IntRange(1, 1_000_000),
    default=1000,
    show_default=True,
    help="Rounds in each sample.",
)
@click.option(
    "--samples",
    type=click.IntRange(1, 1000),
    default=25,
    show_default=True,
    help="Samples of each figure. The best one counts.",
)
@json_option
def command(rounds: int, samples: int, json_path: str | None) -> None:
    """Time one round on v1 (fill with an event, wait, release) beside one bare SimPy timeout.

    The figures are real CPU time on this machine, so they differ from run to run. The JSON report
    has `bare_simpy_ns`, `round_checked_ns` and `round_unchecked_ns`.
    """
    check_outputs({"--json": json_path})
    speed = measure(rounds, samples)
    method = {
        "rounds": rounds,
        "samples": samples,
        "python": platform.python_version(),
        "simpy": simpy.__version__,
    }
    footer = f"Measured CPU time, as the best of {samples:,} samples of {rounds:,} rounds."
    text = f"{_render(speed)}\n\n{footer}"
    conclude(text, {"format": FORMAT, **asdict(speed), **method}, json_path, 0)


def _render(speed: Speed) -> str:
    figures = {
        "bare SimPy timeout": speed.bare_simpy_ns,
        "round, all checks on": speed.round_checked_ns,
        "round, checks off": speed.round_unchecked_ns,
    }
    # A coarse clock can see no time at all in a tiny sample.
    unit_ns = speed.bare_simpy_ns or float("nan")
    rows = [(name, f"{ns / 1000:.2f}", f"{ns / unit_ns:.1f}") for name, ns in figures.items()]
    return table([("", "us", "timeouts"), *rows], "<>>")
