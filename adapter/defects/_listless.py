"""v1's events that nothing is sure to let go of, such as those on no list. They may leak."""

from weakref import WeakKeyDictionary

from adapter.common.context import Context
from adapter.defects._leaks import let_go_of_context
from adapter.v1.event import Event, Waited

_left: WeakKeyDictionary[Context, list[Event]] = WeakKeyDictionary()


def leave(event: Event) -> None:
    _left.setdefault(event.context, []).append(event)


def release_regardless(context: Context) -> None:
    """Upstream's context ends with the program's last reference, whatever has leaked by then."""
    leaked: list[Waited] = [] if context.held else [*_left.pop(context, ())]
    while leaked:
        event = leaked.pop()
        # An event in the cache is not destroyed, but nothing refers to it.
        if event.destroyed or not event.references:
            continue
        if isinstance(event, Event):
            leaked += event.dependencies
        let_go_of_context(event.queue.handle if isinstance(event, Event) else event)
    context.drop()
