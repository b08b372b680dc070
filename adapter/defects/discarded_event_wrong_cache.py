"""Before 232423052, a discarded event was filed under its queue's device, but had no queue.

It had been wrapped in a new object, and no queue was taken to mean an event for all devices.
"""

from adapter.defects.defect import Defect
from adapter.v1.event import Event
from adapter.v1.supply import discard_cache_key


def no_device(event: Event) -> None:
    return None


DEFECT = Defect("discarded-event-wrong-cache", ["v1"], [discard_cache_key.replaced_by(no_device)])
