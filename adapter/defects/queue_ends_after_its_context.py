"""Before 8214fba9e, a queue released its context before it gave back its list and its events."""

from adapter.defects.defect import Defect, seen
from adapter.v2.queue import Queue, leave_context


def context_first(queue: Queue) -> None:
    events = queue.context.events
    queue.context.drop()
    queue.dispatch.close()
    events.retire_queue(queue)


DEFECT = Defect(
    "queue-ends-after-its-context",
    ["v2"],
    [leave_context.replaced_by(context_first)],
    shipped=seen("2025.2.0", "2025.2.2"),
)
