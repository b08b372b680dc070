"""Reading the small files that users give, within limits, and the objects that they name."""

import os
import pkgutil
import re
import tomllib
from collections.abc import Callable
from typing import Any, TypeVar

from l0sim.core.errors import InputError

T = TypeVar("T")

_MAX_TOML_MIB = 1
_MAX_KEY_PARTS = 8
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
# tomllib needs time and memory in the square of a key's parts.
_LONG_KEY = re.compile(
    rf"(?:^|[{{,])[ \t\[]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{_MAX_KEY_PARTS}}}", re.MULTILINE
)


def read_input(path: str | os.PathLike[str], what: str, max_mib: int, advice: str = "") -> bytes:
    """Return the bytes of the user's `what`, such as `baseline`. Raises `InputError`.

    `advice` says what to give in place of a file that cannot be opened.
    """
    try:
        with open(path, "rb") as file:
            data = file.read(max_mib * 2**20 + 1)
    except (OSError, ValueError) as error:  # A name may hold a null byte.
        problem = f"cannot read the {what} {path}: {getattr(error, 'strerror', error)}"
        raise InputError(f"{problem}. {advice}" if advice else problem) from None
    if len(data) > max_mib * 2**20:
        raise InputError(f"the {what} {path} is larger than the limit of {max_mib} MiB")
    return data


def read_text(path: str | os.PathLike[str], what: str, max_mib: int, advice: str = "") -> str:
    """As `read_input`, for UTF-8 with or without its mark. Line ends stay as they are."""
    try:
        return read_input(path, what, max_mib, advice).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"the {what} {path} is not UTF-8 text; save it as UTF-8") from None


def load_named(name: str, what: str, form: str) -> object:
    """Return the user's object that `name` gives in the `form` module:NAME. Raises `InputError`."""
    try:
        return pkgutil.resolve_name(name.replace(".py:", ":"))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot load the {what} {name!r} as {form}: {error}") from error


def read_toml(
    path: str | os.PathLike[str], what: str, parse: Callable[[dict[str, Any]], T], advice: str = ""
) -> T:
    """As `read_input`, for what `parse` makes of the file's table. That may raise `ValueError`."""
    text = re.sub(r"\r\n?", "\n", read_text(path, what, _MAX_TOML_MIB, advice))
    try:
        if long_key := _LONG_KEY.search(text):
            line = text.count("\n", 0, long_key.start()) + 1
            raise ValueError(f"the key in line {line} is past the limit of {_MAX_KEY_PARTS} parts")
        return parse(tomllib.loads(text))
    except RecursionError:
        raise InputError(f"{what} {path}: it nests too deeply; two levels suffice") from None
    except ValueError as error:
        raise InputError(f"{what} {path}: {error}") from None
