"""Reading the small files that users give, within limits."""

import io
import os
import re
import tomllib
from typing import Any

_MAX_TOML_MIB = 1
_MAX_KEY_PARTS = 8
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
# tomllib needs time and memory in the square of a key's parts.
_LONG_KEY = re.compile(
    rf"(?:^|[{{,])[ \t\[]*+(?:{_KEY_PART}[ \t]*+\.[ \t]*+){{{_MAX_KEY_PARTS}}}", re.MULTILINE
)


def read_input(path: str | os.PathLike[str], max_mib: int) -> bytes:
    """Return the file's bytes. Raises `OSError`, or `ValueError` past the limit."""
    with open(path, "rb") as file:
        data = file.read(max_mib * 2**20 + 1)
    if len(data) > max_mib * 2**20:
        raise ValueError(f"it is larger than the limit of {max_mib} MiB")
    return data


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Return the file's table. Raises `OSError`, or `ValueError` with what is wrong in it."""
    try:
        text = io.TextIOWrapper(io.BytesIO(read_input(path, _MAX_TOML_MIB)), "utf-8-sig").read()
        if long_key := _LONG_KEY.search(text):
            line = text.count("\n", 0, long_key.start()) + 1
            raise ValueError(f"the key in line {line} is past the limit of {_MAX_KEY_PARTS} parts")
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise ValueError("it nests too deeply; two levels suffice") from None
