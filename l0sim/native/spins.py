"""Tells a native program's endless polling from a loop that will end."""

import zlib
from collections.abc import Callable
from contextlib import suppress

from l0sim.device.waiting import POLLS_THAT_HANG
from l0sim.native.clients import Client
from l0sim.native.process import Fault, Process
from l0sim.native.procfs import Task, mappings_of
from l0sim.native.vigil import NAPS, Vigil

_POLLS_PER_S = 10_000  # Roughly, and assumed: a count makes the report the same each time.
_MIN_POLLS_APART = 20_000
_MAX_FINGERPRINT_BYTES = 2**29
_SAMPLE_EVERY = 2_003
"""A prime, as an interpreter's memory comes round only every few turns."""


class Spin:
    """Failed polls with no change on the device between them.

    A loop that counts its turns or keeps time changes its memory. One whose memory stays as it is
    has no way out, which saves waiting for the limit.
    """

    def __init__(
        self, changes: int, grace_s: float, others: Callable[[set[int]], list[Task]]
    ) -> None:
        """`others` returns the threads of the program, less those with the given ids."""
        self.changes = changes
        self.vigil: Vigil | None = None
        self._grace_s = grace_s
        self._others = others
        self._apart = max(int(NAPS * grace_s * _POLLS_PER_S), _MIN_POLLS_APART)
        self._pollers: set[int] = set()
        self._states: dict[int, int] = {}
        """The poll at which each was first seen."""

    def is_endless(self, polls: int, client: Client, thread_id: int) -> bool:
        self._pollers.add(thread_id)
        if self.vigil is None and (polls >= POLLS_THAT_HANG or self._repeats(polls, client)):
            self.vigil = Vigil(self._grace_s, lambda: self._others(self._pollers))
        return self.vigil is not None and self.vigil.is_over()

    def _repeats(self, polls: int, client: Client) -> bool:
        if polls % _SAMPLE_EVERY:
            return False
        state = _fingerprint(client.pid, client.process)
        return state is not None and polls - self._states.setdefault(state, polls) >= self._apart


def _fingerprint(pid: int, process: Process) -> int | None:
    """Return a checksum of all that the process can count in, unless that is too large."""
    own = [m for m in mappings_of(pid) if m.access.startswith("rw") and m.access.endswith("p")]
    if not own or sum(each.end - each.start for each in own) > _MAX_FINGERPRINT_BYTES:
        return None
    checksum = 0
    for each in own:
        with suppress(Fault):
            checksum = zlib.crc32(process.read(each.start, each.end - each.start), checksum)
    return checksum
