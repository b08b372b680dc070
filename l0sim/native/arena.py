"""The memory file that holds a process's host and shared USM."""

import mmap
import os
import weakref

from l0sim.device.backing import FileBacking
from l0sim.native.shim import ARENA_BYTES

_LEAST_BYTES = 2**26


class Arena:
    """It maps only the part in use, as there are addresses for few whole ones."""

    def __init__(self, file: int) -> None:
        self._file = file
        self._mapping: mmap.mmap | None = None
        weakref.finalize(self, os.close, file)

    def up_to(self, end: int) -> mmap.mmap:
        """Return a mapping of at least the first `end` bytes. Earlier ones stay valid."""
        if self._mapping is None or len(self._mapping) < end:
            self._mapping = mmap.mmap(self._file, min(max(2 * end, _LEAST_BYTES), ARENA_BYTES))
            self._mapping.madvise(mmap.MADV_DONTDUMP)
        return self._mapping

    def backing(self, offset: int, size: int) -> FileBacking:
        return FileBacking(self._file, self.up_to(offset + size), offset, size)
