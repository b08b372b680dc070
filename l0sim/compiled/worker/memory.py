"""The program's USM, at the program's own addresses. Only what is allocated can be touched."""

import ctypes
import mmap
import os
from collections.abc import Sequence
from ctypes import c_long, c_size_t, c_void_p
from functools import cache

from .opencl import Refusal

Range = tuple[int, int]
"""An address and a size."""

_NO_ACCESS, _ANY_ACCESS = 0, mmap.PROT_READ | mmap.PROT_WRITE
_MAP_FIXED, _MAP_NORESERVE = 0x10, 0x4000
_MAX_GUARDED = 16_000
"""Each range takes two mappings, and Linux allows a process 65,530 by default.

With more, all of USM is opened, and only a pointer outside it faults.
"""


@cache
def _libc() -> ctypes.CDLL:
    library = ctypes.CDLL(None, use_errno=True)
    library.mmap.restype = ctypes.c_ssize_t
    return library


def map_sparse(
    what: str, address: int, size: int, file: int = -1, access: int = _ANY_ACCESS
) -> int:
    """Map a file or zeros, at that address unless it is 0, and return where."""
    flags = mmap.MAP_SHARED | _MAP_NORESERVE | (mmap.MAP_ANONYMOUS if file < 0 else 0)
    at: int = _libc().mmap(c_void_p(address), c_size_t(size), access, flags, file, c_long(0))
    if at == -1 or address not in (0, at):
        reason = os.strerror(ctypes.get_errno()) if at == -1 else "they are taken"
        raise Refusal(f"it cannot have the addresses of {what}: {reason}")
    return at


class Memory:
    def __init__(self) -> None:
        self._libc = _libc()
        self._arenas: list[Range] = []
        self._guarded: int | None = 0
        """How many ranges are open, or None once everything is."""

    def attach(self, path: str, address: int, size: int) -> None:
        try:
            with open(path, "r+b", 0) as file:
                map_sparse("the program's USM", address, size, file.fileno(), _NO_ACCESS)
        except OSError as error:
            raise Refusal(f"the program's USM cannot be opened: {error.strerror}") from None
        self._arenas.append((address, size))

    def detach(self) -> None:
        for address, size in self._arenas:
            self._libc.munmap(c_void_p(address), c_size_t(size))

    def show(self, address: int, size: int, path: str, offset: int, access: int) -> None:
        """Put a part of another file in place of what is at those addresses."""
        flags = mmap.MAP_SHARED | _MAP_FIXED | _MAP_NORESERVE
        try:
            with open(path, "r+b", 0) as file:
                where = c_void_p(address), c_size_t(size)
                if self._libc.mmap(*where, access, flags, file.fileno(), c_long(offset)) == -1:
                    raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        except OSError as error:
            raise Refusal(
                f"virtual or imported memory cannot be mapped: {error.strerror}"
            ) from None

    def update(self, closed: Sequence[Range], opened: Sequence[Range]) -> None:
        if self._guarded is None:
            return
        self._guarded += len(opened) - len(closed)
        if self._guarded > _MAX_GUARDED:
            self._guarded, closed, opened = None, (), self._arenas
        for ranges, access in ((closed, _NO_ACCESS), (opened, _ANY_ACCESS)):
            for address, size in ranges:
                if self._libc.mprotect(c_void_p(address), c_size_t(size), access):
                    raise Refusal(f"USM cannot be mapped: {os.strerror(ctypes.get_errno())}")
