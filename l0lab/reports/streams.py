"""Standard output and error, which may be full or closed. `l0sim --help` imports this too."""

import os
import sys
from contextlib import suppress

import click


def printable(text: str) -> str:
    """A file's name may hold bytes that are not UTF-8."""
    return text.encode(errors="backslashreplace").decode()


def say(text: str) -> None:
    """Print on standard error, if that can be done."""
    with suppress(OSError):
        click.echo(printable(text), err=True)


def give_up_stdout() -> None:
    """After a failed write, Python would try again as it exits, and then print a traceback."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
