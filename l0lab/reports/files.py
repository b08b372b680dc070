"""Writing a user's output files, and refusing those that would destroy another file."""

import errno
import itertools
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from l0lab.reports.streams import give_up_stdout, printable
from l0sim import InputError

_DRAFTS = itertools.count()


@contextmanager
def open_output(path: str) -> Iterator[TextIO]:
    """Give a file that replaces `path` whole when the block ends, or not at all.

    A device, a pipe and a file that the shell has opened for us are written in place.
    """
    try:
        if (descriptor := _inherited(path)) is not None:
            with _text_file(os.dup(descriptor)) as stream:
                yield stream
        elif os.path.exists(path) and not os.path.isfile(path):
            with _text_file(path) as stream:
                yield stream
        else:
            with _replacing(Path(os.path.realpath(path))) as stream:
                yield stream
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _text_file(file: str | int | Path) -> TextIO:
    return open(file, "w", encoding="utf-8", errors="backslashreplace")


@contextmanager
def _replacing(target: Path) -> Iterator[TextIO]:
    # A rename would ask only the folder's permission.
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".l0sim-{os.getpid()}-{next(_DRAFTS)}.tmp")
    try:
        with _text_file(draft) as stream:
            with suppress(OSError, AttributeError):  # There may be no old file, or no owners.
                old = target.stat()
                shutil.copymode(target, draft)
                os.chown(draft, old.st_uid, old.st_gid)
            yield stream
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _inherited(path: str) -> int | None:
    """Return the descriptor that `path` names, as `/dev/stderr` and `/dev/fd/3` do."""
    numbered = os.path.dirname(path) in ("/dev/fd", "/proc/self/fd") and path[-1].isdecimal()
    with suppress(OSError, ValueError):
        descriptors = [int(os.path.basename(path))] if numbered else [1, 2]
        return next((each for each in descriptors if is_open_as(path, each)), None)
    return None


def is_open_as(path: str, descriptor: int) -> bool:
    try:
        return os.path.samestat(os.stat(path), os.fstat(descriptor))
    except (OSError, ValueError):
        return False


def write_text(path: str, text: str) -> None:
    """Replace the file whole or not at all. `-` is standard output."""
    if path != "-":
        with open_output(path) as stream:
            stream.write(text)
        return
    if sys.stdout is None:
        raise InputError("cannot write to standard output: it is closed")
    try:
        sys.stdout.write(printable(text))
        sys.stdout.flush()
    except OSError as error:
        give_up_stdout()
        if not isinstance(error, BrokenPipeError):  # That reader has had all that it wants.
            raise InputError(f"cannot write to standard output: {error.strerror}") from None


def check_outputs(outputs: Mapping[str, str | None], inputs: Iterable[str | None] = ()) -> None:
    """Refuse, before the work is done, outputs that cannot be written or would replace a file.

    `outputs` are paths by their option. Among `inputs`, `-` is standard input.
    """
    given = {option: path for option, path in outputs.items() if path is not None}
    for (option, path), (other_option, other) in itertools.combinations(given.items(), 2):
        if _same_file(path, other):
            where = "standard output" if path == "-" else path
            raise InputError(f"{option} and {other_option} both name {where}")
    # A pool's module, or one that a scenario imports, is an input that no argument names.
    modules = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
    names = [name for name in (*inputs, *modules) if isinstance(name, str) and name]
    for option, path in given.items():
        if path == "-":
            continue
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(os.path.abspath(path))):
            raise InputError(f"cannot write {path!r}: give a file in a folder that exists, or -")
        if not os.path.isfile(path):
            continue
        if any(is_open_as(path, 0) if name == "-" else _is_same(path, name) for name in names):
            raise InputError(f"{path} is an input of this command; write to another file")
        if path.endswith(".py") and option != "--output":
            raise InputError(f"{path} is a Python file; write the report to another")


def _same_file(path: str, other: str) -> bool:
    if "-" in (path, other):
        return all(each == "-" or is_open_as(each, 1) for each in (path, other))
    if os.path.exists(path):
        return os.path.isfile(path) and _is_same(path, other)
    return os.path.realpath(path) == os.path.realpath(other)


def _is_same(path: str, other: str) -> bool:
    try:
        return os.path.samefile(path, other)
    except (OSError, ValueError):
        return False
