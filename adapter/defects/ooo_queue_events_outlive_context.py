"""An out-of-order queue's lists hold its context, and end before its pool of events goes back."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.out_of_order import OutOfOrder
from adapter.v2.queue import Queue, leave_context


def events_last(queue: Queue) -> None:
    if not isinstance(queue.dispatch, OutOfOrder):
        leave_context.correct(queue)
        return
    events = queue.context.events
    queue.dispatch.close()
    queue.context.drop()
    events.retire_queue(queue)


DEFECT = Defect(
    "ooo-queue-events-outlive-context",
    ["v2"],
    [leave_context.replaced_by(events_last)],
    shipped=seen("2025.3.0", LATEST),
)
