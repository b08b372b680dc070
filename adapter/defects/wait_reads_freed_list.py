"""An event points into its queue's table of lists, which the queue's last release empties."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.event import Event, meet_released_queue


def look_into_its_list(event: Event) -> None:
    if event.home is not None:
        event.context.heap.read_freed(event.queue.handle, "a list's record")


DEFECT = Defect(
    "wait-reads-freed-list",
    ["v1"],
    [meet_released_queue.replaced_by(look_into_its_list)],
    shipped=seen(FIRST, LATEST),
)
