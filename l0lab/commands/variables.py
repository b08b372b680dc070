"""The adapter's variables, from the shell and from `--env`."""

import difflib
import os

import click

from adapter.common.settings import ADAPTER_PREFIXES, effective_variables, known_variables
from l0sim import InputError

_NEARLY = 0.88


def read_variables(assignments: tuple[str, ...], any_name: bool = False) -> dict[str, str]:
    """Return the adapter's variables that the shell has, with the values of `--env` on top.

    A name that looks like a mistake draws a warning. The Python adapters refuse one in `--env`,
    so those are looked at only where the adapter takes `any_name`.
    """
    given = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--env takes NAME=VALUE, as in SYCL_UR_TRACE=2, not {assignment!r}")
        given[name] = value
    for name in sorted({*os.environ, *(given if any_name else ())} - known_variables()):
        if warning := _suspicion(name):
            click.echo(f"warning: {warning}", err=True)
    inherited = {name: os.environ[name] for name in effective_variables() if os.environ.get(name)}
    return inherited | given


def _suspicion(name: str) -> str | None:
    # Without its prefix, a name could be anybody's.
    if any(part in name.upper() for part in ("UR_", "L0", "SYCL", "ZE_", "ZERO")):
        if meant := difflib.get_close_matches(name.upper(), known_variables(), 1, _NEARLY):
            return f"no adapter of Intel's reads {name}. Did you mean {meant[0]}?"
        if name.startswith(ADAPTER_PREFIXES):
            return f"no adapter of Intel's reads {name}."
    return None
