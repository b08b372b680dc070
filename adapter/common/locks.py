"""The adapter's own locks."""

from collections.abc import Iterator
from contextlib import contextmanager

from l0sim import Lock


class NoLock:
    """Stands in for every lock in single-thread mode."""

    def acquire(self, blocking: bool = True) -> bool:
        return True

    def release(self) -> None:
        pass

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        pass


AdapterLock = Lock | NoLock


@contextmanager
def unlocked(lock: AdapterLock, really: bool = True) -> Iterator[None]:
    """Let go of a held lock for a while. What it guards may have changed afterwards."""
    if really:
        lock.release()
    try:
        yield
    finally:
        if really:
            lock.acquire()
