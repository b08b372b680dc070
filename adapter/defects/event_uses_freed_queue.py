"""Before 779ced228, an event asked its queue, which it does not hold, for the device."""

from adapter.common.device import Device
from adapter.defects.defect import Defect
from adapter.v2.event import Event, device_of


def ask_the_queue(event: Event) -> Device:
    return event.device if event.queue is None else event.queue.device


DEFECT = Defect("event-uses-freed-queue", ["v2"], [device_of.replaced_by(ask_the_queue)])
