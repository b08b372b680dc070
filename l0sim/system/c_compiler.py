"""Runs the system's C compiler."""

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from l0sim.core.errors import InputError


def c_defines(values: Mapping[str, object]) -> str:
    return "".join(f"#define {name} {value}\n" for name, value in values.items())


def compile_c(what: str, arguments: Sequence[str], directory: str | Path) -> None:
    """`what` names the result, for the `InputError` if it cannot be built."""
    compiler = shlex.split(os.environ.get("CC", "")) or ["cc"]
    try:
        run = subprocess.run([*compiler, *arguments], cwd=directory, capture_output=True, text=True)
    except OSError as error:
        raise InputError(
            f"{what} is built with a C compiler, and {compiler[0]} cannot be run: "
            f"{error.strerror}. Install gcc or clang, or set CC"
        ) from error
    if run.returncode:
        raise InputError(f"{compiler[0]} could not build {what}:\n{run.stderr}")
