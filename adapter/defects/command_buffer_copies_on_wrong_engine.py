"""The copy list is made for the main copy engine, and run on the queue's next one."""

from collections.abc import Iterator
from contextlib import contextmanager

from adapter.api.types import NullDereference
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.run_by_events import queue_for_copies
from l0sim import ZeCommandQueue


@contextmanager
def with_or_without_copy_engines() -> Iterator[None]:
    """A queue around a native handle has none, and upstream indexes them all the same."""
    try:
        yield
    except IndexError:
        raise NullDereference("ze") from None


def the_next(queue: QueueCore) -> ZeCommandQueue:
    with with_or_without_copy_engines():
        return queue.lists.driver_queue(True)


DEFECT = Defect(
    "command-buffer-copies-on-wrong-engine",
    ["v1"],
    [queue_for_copies.replaced_by(the_next)],
    shipped=seen(FIRST, LATEST),
)
