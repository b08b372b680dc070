"""Writing a user's output files."""

import itertools
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

from l0sim import InputError

_DRAFTS = itertools.count()


@contextmanager
def open_output(path: str) -> Iterator[TextIO]:
    """Give a file that replaces `path` whole when the block ends, or not at all."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A device or a pipe must not be replaced.
            with open(path, "w", encoding="utf-8") as stream:
                yield stream
            return
        target = Path(path).resolve()
        draft = target.with_name(f".l0sim-{os.getpid()}-{next(_DRAFTS)}.tmp")
        try:
            with draft.open("w", encoding="utf-8") as stream:
                yield stream
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_text(path: str, text: str) -> None:
    """Replace the file whole or not at all. `-` is standard output."""
    with nullcontext(sys.stdout) if path == "-" else open_output(path) as stream:
        stream.write(text)


def write_json(path: str, data: object) -> None:
    write_text(path, json.dumps(data, indent=2) + "\n")


def check_output(path: str | None, *inputs: str | None, is_python: bool = False) -> None:
    """Refuse, before the work is done, an output that cannot be written or is also an input."""
    if path is None or path == "-":
        return
    if os.path.isdir(path) or not os.path.isdir(os.path.dirname(os.path.abspath(path))):
        raise InputError(f"cannot write {path!r}: give a file in a folder that exists, or -")
    if os.path.isfile(path):
        for name in inputs:
            if name and os.path.isfile(name) and os.path.samefile(path, name):
                raise InputError(f"{path} is an input of this command; write to another file")
        # A pool's module, or one that a scenario imports, is an input that no argument names.
        if path.endswith(".py") and not is_python:
            raise InputError(f"{path} is a Python file; write the report to another")


def check_distinct(json_path: str | None, option: str, path: str | None) -> None:
    """Refuse a second output that is the file of `--json`."""
    if path and json_path and os.path.realpath(path) == os.path.realpath(json_path):
        raise InputError(f"--json and {option} both name {path}")
