"""v2 takes a command's event before it appends, and does not give it back if that fails."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.appender import abandon_event
from adapter.v2.event import Event


def forget_it(event: Event) -> None:
    if event.reusable:
        event.drop()
    else:
        # Upstream's events do not keep their context alive.
        event.context.drop()


DEFECT = Defect(
    "failed-enqueue-leaks-event",
    ["v2"],
    [abandon_event.replaced_by(forget_it)],
    shipped=seen("2025.2.0", LATEST),
)
