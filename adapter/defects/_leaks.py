"""References that are never given back, for the defects that lose one."""

from weakref import WeakSet

from adapter.api.handles import Handle
from adapter.v1.event import Event

_immortal: WeakSet[Handle] = WeakSet()


def leak(event: Event) -> None:
    """Take a reference that nobody gives back. The event's queue then lives for ever too."""
    event.hold()
    outlive_context(event.queue.handle)


def outlive_context(child: Handle) -> None:
    """Keep a queue or a program for ever. Upstream's do not keep their context alive."""
    if child not in _immortal:
        _immortal.add(child)
        child.hold()
        child.context.drop()
