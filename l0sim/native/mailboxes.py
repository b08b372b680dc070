"""The pages through which the threads of a process make calls in a row: see `c/mailbox.h`."""

import ctypes
import mmap
import os
from functools import cache
from pathlib import Path

from l0sim.native.protocol import MAILBOX_BYTES, MAILBOX_HEAD_BYTES, MAILBOXES
from l0sim.native.shim import FLAGS, c_sources, cached_library


def mailbox_library() -> Path:
    sources = c_sources("mailbox.h", "server/mailboxes.c")
    return cached_library("libl0sim_mailboxes.so.1", sources, [*FLAGS])


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(str(mailbox_library()))


class Mailbox:
    def __init__(self, memory: mmap.mmap, offset: int) -> None:
        self._memory = memory
        self._start = offset + MAILBOX_HEAD_BYTES
        self._address = ctypes.byref(ctypes.c_char.from_buffer(memory, offset))
        self._result = ctypes.c_uint64()
        self._answer, self._collect = _library().answer, _library().collect

    def answer(self, result: int, invites: bool) -> int:
        """Return whether the thread has it. If it `invites` another call, `collect` must follow."""
        self._result.value = result
        return self._answer(self._address, self._result, invites)  # type: ignore[no-any-return]

    def collect(self, others: int = -1) -> bytes:
        """Return the next call, or nothing. It waits a moment, until `others` can be read."""
        return self._memory[self._start : self._start + self._collect(self._address, others)]


class Mailboxes(dict[int, Mailbox | None]):
    """Those of one process, by their numbers. 0 is none."""

    def __init__(self, file: int) -> None:
        self._memory = mmap.mmap(file, MAILBOXES * MAILBOX_BYTES)
        os.close(file)

    def __missing__(self, number: int) -> Mailbox | None:
        is_valid = 0 < number < MAILBOXES
        box = self[number] = Mailbox(self._memory, number * MAILBOX_BYTES) if is_valid else None
        return box
