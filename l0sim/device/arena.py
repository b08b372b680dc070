"""A memory file that holds USM, and that other processes map at one address."""

import mmap
import os
import weakref
from typing import NamedTuple

from l0sim.device.backing import FileBacking


class Room(NamedTuple):
    """Where a process has its USM: host and shared memory, and straight after it the device's."""

    host_bytes: int
    device_bytes: int
    first_address: int
    step: int
    """To the next try, as a forked child still has the addresses of its parent."""
    tries: int


WIDE = Room(1 << 40, 1 << 42, 1 << 45, 1 << 43, 5)
"""Far from what Linux gives out by itself, so that a worker process can have the same addresses."""
NARROW = Room(1 << 36, 1 << 37, 1 << 36, 3 << 36, 2)
"""ThreadSanitizer leaves a program little more than the lowest 512 GiB."""
_LEAST_BYTES = 2**26


class Arena:
    """It maps only the part in use, as there are addresses for few whole ones."""

    def __init__(self, address: int, size: int, file: int | None = None) -> None:
        """It takes `file` over. With none, it makes one on first use."""
        self.address = address
        self.size = size
        self._file = None if file is None else self._own(file)
        self._mapping: mmap.mmap | None = None

    @property
    def file(self) -> int:
        if self._file is None:
            self._file = self._own(os.memfd_create("usm"))
            os.ftruncate(self._file, self.size)
        return self._file

    def backing(self, address: int, size: int) -> FileBacking:
        """Earlier ones stay valid when the mapping has to grow."""
        offset = address - self.address
        if self._mapping is None or len(self._mapping) < offset + size:
            length = min(max(2 * (offset + size), _LEAST_BYTES), self.size)
            self._mapping = mmap.mmap(self.file, length)
            self._mapping.madvise(mmap.MADV_DONTDUMP)
        return FileBacking(self.file, self._mapping, offset, size)

    def _own(self, file: int) -> int:
        weakref.finalize(self, os.close, file)
        return file
