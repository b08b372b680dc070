"""`l0sim steps`."""

import inspect
import textwrap

import click

from adapter.steps import steps_of
from l0lab.commands.help import Command
from l0lab.reports.text import table
from l0sim import InputError

_ADAPTERS = "v1", "v2"


@click.command(
    "steps",
    cls=Command,
    examples=[
        "l0sim steps v2",
        "l0sim steps lists_behind_barrier  # its code, and how to import it",
    ],
)
@click.argument("name", metavar="[v1 | v2 | STEP]", required=False)
def command(name: str | None) -> None:
    """List the steps that a defect can replace, or show what the step STEP does now."""
    homes = {
        step: [adapter for adapter in _ADAPTERS if step in steps_of(adapter)]
        for each in _ADAPTERS
        for step in steps_of(each)
    }
    if name is None or name in _ADAPTERS:
        rows = [
            (step.module, f"{step}({', '.join(inspect.signature(step.correct).parameters)})")
            for step, adapters in homes.items()
            if name is None or name in adapters
        ]
        click.echo(table([("MODULE", "STEP"), *rows], "<<"))
        return
    chosen = [step for step in homes if step.name == name]
    if not chosen:
        raise InputError.unknown("step", name, dict.fromkeys([*_ADAPTERS, *map(str, homes)]))
    for step in chosen:
        click.echo(f"In {' and '.join(homes[step])}: from {step.module} import {step}\n")
        click.echo(textwrap.indent(inspect.getsource(step.correct), "    "))
