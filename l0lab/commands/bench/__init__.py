"""`l0sim bench`."""

import click

from l0lab.commands.help import LazyGroup

_BENCHMARKS = {
    "pooling": "Rank event pooling strategies by host time and memory.",
    "hardware": "Compare the cost model with real measurements, or fit it to them.",
    "speed": "Time the simulator itself, beside bare SimPy.",
}


@click.group(
    "bench", cls=LazyGroup, package=__name__, noun="benchmark", jobs={"Benchmarks": _BENCHMARKS}
)
def command() -> None:
    """Run a benchmark, as in `l0sim bench pooling`."""
