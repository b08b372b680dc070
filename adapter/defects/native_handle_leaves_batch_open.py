"""v2 gives out an event's native handle without submitting the batch that signals it."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.event import Event, prepare_export


def leave_the_batch(event: Event) -> None:
    pass


DEFECT = Defect(
    "native-handle-leaves-batch-open",
    ["v2"],
    [prepare_export.replaced_by(leave_the_batch)],
    shipped=seen("2026.0.0", LATEST),
)
