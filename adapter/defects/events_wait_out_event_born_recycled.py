"""From fbd879482 to da04d1380, an empty events-wait dropped both references to its event."""

from adapter.defects.defect import Defect
from adapter.v1.barriers import wait_on_host
from adapter.v1.event import Event
from adapter.v1.queue import Queue


def wait_and_release(queue: Queue, want_event: bool) -> Event | None:
    event = wait_on_host(queue, want_event)
    if event is not None:
        event.clean_up()
        event.drop()
    return event


DEFECT = Defect("events-wait-out-event-born-recycled", {"v1": {"wait_on_host": wait_and_release}})
