"""A discard queue's recycled event does not know that it is counter-based."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.event import Event
from adapter.v1.maps import needs_host_signal


def unless_known_to_count(event: Event) -> bool:
    return event.recycled or needs_host_signal.correct(event)


DEFECT = Defect(
    "host-map-signals-counter-event",
    ["v1"],
    [needs_host_signal.replaced_by(unless_known_to_count)],
    shipped=seen(FIRST, LATEST),
)
