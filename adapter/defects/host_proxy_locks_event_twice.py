"""An event stays locked while its proxy takes a list, whose clean-up may lock it again."""

from collections.abc import Sequence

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


def with_the_event_locked(event: Event, waits: list[Waited]) -> CommandList:
    """The event's own clean-up knows of the lock. That of a command that waited for it does not."""
    vars(event)["note_completion"] = _lock_again
    try:
        return list_for_host_proxy.correct(event, waits)
    except Thrown:
        # The clean-up that it cut short leaks its events.
        outlive_context(event.queue.handle)
        raise
    finally:
        del vars(event)["note_completion"]


DEFECT = Defect(
    "host-proxy-locks-event-twice",
    ["v1"],
    [list_for_host_proxy.replaced_by(with_the_event_locked)],
    shipped=seen(FIRST, LATEST),
)
