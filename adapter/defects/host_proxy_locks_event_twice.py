"""An event stays locked while its proxy takes a list, whose clean-up may lock it again."""

from collections.abc import Iterator, Sequence

from adapter.api.types import UrError, UrResult
from adapter.defects._leaks import outlive_context
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList
from adapter.v1.proxies import list_for_host_proxy


class Thrown(UrError):
    """A C++ exception that leaves the adapter. What the program gets goes by the loader."""


def _lock_again() -> Sequence[Waited]:
    raise Thrown(UrResult.UNKNOWN, "a thread took an event's lock that it held already")


class _LockedBarriers(list[Waited]):
    """A new list waits for the queue's barriers, and locks each. There the exception is caught."""

    def __iter__(self) -> Iterator[Waited]:
        raise UrError(UrResult.OUT_OF_HOST_MEMORY, "a thread took a barrier's lock a second time")


def with_the_event_locked(event: Event, waits: list[Waited]) -> CommandList:
    """The event's own clean-up knows of the lock. That of a command that waited for it does not."""
    vars(event)["note_completion"] = _lock_again
    queue, barriers = event.queue, event.queue.active_barriers
    if event in barriers:
        queue.active_barriers = _LockedBarriers(barriers)
    try:
        return list_for_host_proxy.correct(event, waits)
    except Thrown:
        # The clean-up that it cut short leaks its events.
        outlive_context(event.queue.handle)
        raise
    finally:
        del vars(event)["note_completion"]
        if event in barriers:
            queue.active_barriers = barriers


DEFECT = Defect(
    "host-proxy-locks-event-twice",
    ["v1"],
    [list_for_host_proxy.replaced_by(with_the_event_locked)],
    shipped=seen(FIRST, LATEST),
)
