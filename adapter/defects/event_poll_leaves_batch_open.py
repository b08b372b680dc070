"""v2's status query asks only the driver, and does not submit the event's batch."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.event import Batch, Event, submit_polled


def leave_the_batch(event: Event, batch: Batch) -> None:
    pass


DEFECT = Defect(
    "event-poll-leaves-batch-open",
    ["v2"],
    [submit_polled.replaced_by(leave_the_batch)],
    shipped=seen("2026.0.0", LATEST),
)
