"""Where an allocation's bytes lie."""

import mmap
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


class Backing(Protocol):
    def view(self, start: int, end: int) -> Bytes:
        """Return those bytes: the live ones if they are in this process, or else a copy."""

    def store(self, start: int, data: bytes | memoryview) -> None: ...

    def release(self) -> None:
        """Give the memory back to the system."""


class PrivateBacking:
    """Zeros in this process, which exist only once something touches them."""

    __slots__ = ("_size", "data")

    def __init__(self, size: int) -> None:
        self._size = size
        self.data: Bytes | None = None

    def view(self, start: int, end: int) -> Bytes:
        data = self._make() if self.data is None else self.data
        return data[start:end]

    def store(self, start: int, data: bytes | memoryview) -> None:
        own = self._make() if self.data is None else self.data
        own.data[start : start + len(data)] = data

    def release(self) -> None:
        self.data = None

    def _make(self) -> Bytes:
        self.data = np.zeros(self._size, np.uint8)
        return self.data


class FileBacking:
    """A range of a memory file, which another process can map by `file` and `offset`."""

    def __init__(self, file: int, mapping: mmap.mmap, offset: int, size: int) -> None:
        """`mapping` is that of the file from its start, and `offset` is a multiple of a page."""
        self.file = file
        self.offset = offset
        self._mapping = mapping
        self._data = np.frombuffer(mapping, np.uint8, size, offset)
        self._holders = 1

    def share(self) -> "FileBacking":
        """Return it for one more holder. The bytes stay until each has released it."""
        self._holders += 1
        return self

    def view(self, start: int, end: int) -> Bytes:
        return self._data[start:end]

    def store(self, start: int, data: bytes | memoryview) -> None:
        self._data.data[start : start + len(data)] = data

    def release(self) -> None:
        self._holders -= 1
        if not self._holders:
            self._mapping.madvise(mmap.MADV_REMOVE, self.offset, len(self._data))
