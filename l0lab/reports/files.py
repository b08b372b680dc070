"""Writing a user's output files."""

import json
import os
import sys
from pathlib import Path

from l0sim import InputError


def write_text(path: str, text: str) -> None:
    """Replace the file whole or not at all. `-` is standard output."""
    if path == "-":
        sys.stdout.write(text)
        return
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A device or a pipe must not be replaced.
            Path(path).write_text(text, "utf-8")
            return
        target = Path(path).resolve()
        draft = target.with_name(f".l0sim-{os.getpid()}.tmp")
        try:
            draft.write_text(text, "utf-8")
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_json(path: str, data: object) -> None:
    write_text(path, json.dumps(data, indent=2) + "\n")


def check_output(path: str | None, *inputs: str | None) -> None:
    """Refuse, before the work is done, an output that cannot be written or is also an input."""
    if path is None or path == "-":
        return
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(os.path.abspath(path))):
        raise InputError(f"cannot write {path!r}: give a file in a folder that exists, or -")
    if os.path.isfile(path):
        for name in inputs:
            if name and os.path.isfile(name) and os.path.samefile(path, name):
                raise InputError(f"{path} is an input of this command; write to another file")
