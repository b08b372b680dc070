"""The event of a free keeps a reference for a program that never asked for it."""

from adapter.api.handles import Event
from adapter.defects._leaks import outlive_context
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.ordered_memory import release_unwanted


def keep(event: Event) -> None:
    outlive_context(event)


DEFECT = Defect(
    "ordered-free-leaks-event",
    ["v2"],
    [release_unwanted.replaced_by(keep)],
    shipped=seen("2026.0.0", LATEST),
)
