"""From fbd879482 to da04d1380, an empty events-wait dropped both references to its event."""

from adapter.defects.defect import Defect
from adapter.v1.barriers import wait_on_host
from adapter.v1.core import QueueCore
from adapter.v1.event import Event


def wait_and_release(queue: QueueCore, want_event: bool) -> Event | None:
    event = wait_on_host.correct(queue, want_event)
    if event is not None:
        event.clean_up()
        event.drop()
    return event


DEFECT = Defect(
    "events-wait-out-event-born-recycled", ["v1"], [wait_on_host.replaced_by(wait_and_release)]
)
