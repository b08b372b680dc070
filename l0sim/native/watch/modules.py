"""The files of code that a watched process has loaded."""

import mmap
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from l0sim.core.authorship import is_users_module
from l0sim.native.procfs import Mapping

_C_LIBRARY = re.compile(r"libc[.-](so|\d)")
_COPY_NAME = re.compile(rb"__real_mem")
_COPY_POINTER = re.compile(rb"__real_mem(?:cpy|move)_impl [bBdD] (\w+)")
_IS_RELOCATED_AT, _IS_RELOCATED = 16, 3  # ET_DYN, in the ELF header.


def c_library_in(mappings: list[Mapping]) -> list[range]:
    return [range(m.start, m.end) for m in mappings if _C_LIBRARY.match(os.path.basename(m.path))]


def copy_pointers_in(mappings: list[Mapping]) -> Iterator[int]:
    """Yield where Intel's compiler keeps its choice of `memcpy` and `memmove`.

    It links its own, which no preloaded library can stand in front of, and which read whole
    vectors around the bytes that they copy. A stripped program hides these, so its reads are loose.
    """
    of_files = [each for each in mappings if each.path.startswith("/")]
    bases = {each.path: each.start for each in reversed(of_files) if not each.offset}
    for path in dict.fromkeys(each.path for each in of_files if "x" in each.access):
        if is_users_module(path) or os.path.basename(path).startswith("libintlc."):
            with suppress(OSError, ValueError, KeyError):
                status = os.stat(path)
                is_relocated, values = _copy_pointers_of(path, status.st_ino, status.st_mtime_ns)
                yield from (value + bases[path] * is_relocated for value in values)


@lru_cache(maxsize=256)
def _copy_pointers_of(path: str, *_version: int) -> tuple[bool, list[int]]:
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
        # The names of symbols come last in a file.
        if not _COPY_NAME.search(content, max(len(content) - 2**26, 0)):
            return False, []
        is_relocated = content[_IS_RELOCATED_AT] == _IS_RELOCATED
    symbols = subprocess.run(["nm", "-Pp", path], capture_output=True).stdout
    return is_relocated, [int(value, 16) for value in _COPY_POINTER.findall(symbols)]
