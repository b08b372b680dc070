"""The table of handlers, and what every enqueue's handler shares."""

from collections.abc import Callable
from typing import Any

from l0lab.replay.call import LoggedCall
from l0lab.replay.objects import Objects

Handler = Callable[[Objects, LoggedCall], None]
HANDLERS: dict[str, Handler] = {}


def replays(*functions: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        HANDLERS.update(dict.fromkeys(functions, handler))
        return handler

    return register


def enqueue(
    objects: Objects, call: LoggedCall, method: Callable[..., Any], *args: object, **options: object
) -> Any:
    """Call `method` with the logged queue, wait list and output event around `args`.

    Return what it gives besides its event.
    """
    output = call["phEvent"]
    wait = objects.events(call["phEventWaitList"])
    event = method(objects.queue(call), *args, wait=wait, event=not output.is_null, **options)
    result, event = event if isinstance(event, tuple) else (None, event)
    if event is not None:
        objects.bind("event", call, output, event)
    return result
