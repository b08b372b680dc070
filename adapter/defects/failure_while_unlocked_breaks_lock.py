"""An error returns while the queue's lock is let go of, and the caller lets go of it again."""

import sys
from typing import cast

from adapter.common.locks import AdapterLock, NoLock
from adapter.common.queue import Queue
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.core import QueueCore, end_unlocked_failure
from l0sim import ZeError


class UnlockedTwice(NoLock):
    """glibc takes the second unlock for a reader's, and its count of readers wraps.

    One more writer gets the lock. It then passes to those readers, who never give it back.
    """

    def __init__(self, lock: AdapterLock) -> None:
        self._lock = lock

    def acquire(self, blocking: bool = True) -> bool:
        # On its way out with another error, upstream does not ask for the lock.
        return isinstance(sys.exception(), ZeError) or self._lock.acquire(blocking)

    __enter__ = acquire


def unlock_twice(queue: QueueCore) -> None:
    queue.lock = cast(Queue, queue.handle).lock = UnlockedTwice(queue.lock)


DEFECT = Defect(
    "failure-while-unlocked-breaks-lock",
    ["v1"],
    [end_unlocked_failure.replaced_by(unlock_twice)],
    shipped=seen(FIRST, LATEST),
)
