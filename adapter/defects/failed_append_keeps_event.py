"""The event of a command that the driver refused stays on its list, and nothing signals it."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.event import Event, Waited
from adapter.v1.recovery import withdraw


def leave_on_list(event: Event, waits: list[Waited]) -> None:
    event.dependencies = waits.copy()
    waits.clear()


DEFECT = Defect(
    "failed-append-keeps-event",
    ["v1"],
    [withdraw.replaced_by(leave_on_list)],
    shipped=seen(FIRST, LATEST),
)
