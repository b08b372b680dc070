"""A reference that is never given back, for the defects that lose one."""

from weakref import WeakSet

from adapter.v1.event import Event
from adapter.v1.queue import Queue

_immortal: WeakSet[Queue] = WeakSet()


def leak(event: Event) -> None:
    """Take a reference that nobody gives back. The event's queue then lives for ever too."""
    event.hold()
    if event.queue not in _immortal:
        _immortal.add(event.queue)
        event.queue.hold()
        event.context.drop()  # Upstream's queues do not keep their context alive.
