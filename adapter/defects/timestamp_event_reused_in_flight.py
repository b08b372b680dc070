"""Only the program holds a timestamp recording's event, which its release puts back in the pool."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.appender import Appender, guard_timestamp
from adapter.v2.event import Event


def no_guard(appender: Appender, event: Event) -> None:
    pass


DEFECT = Defect(
    "timestamp-event-reused-in-flight",
    ["v2"],
    [guard_timestamp.replaced_by(no_guard)],
    shipped=seen("2025.2.0", LATEST),
)
