"""A map that copies nothing is marked complete, and its driver event is never signalled."""

from adapter.api.types import CommandType
from adapter.common.buffer import Request
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.event import Event
from adapter.v1.maps import end_listless, listless_event, map_without_copy


def born_complete(request: Request) -> Event | None:
    event = listless_event(request, CommandType.MEM_BUFFER_MAP)
    event.completed = True
    event.queue.steps[end_listless](event)
    return event if request.want_event else None


DEFECT = Defect(
    "write-map-completes-at-once",
    ["v1"],
    [map_without_copy.replaced_by(born_complete)],
    shipped=seen(FIRST, LATEST),
)
