"""A wait for another device takes a list of the producer's, even if it then needs no proxy."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.dependencies import cross_devices, is_out_of_reach
from adapter.v1.event import Event


def take_a_list_first(queue: QueueCore, event: Event) -> Event | None:
    if is_out_of_reach(queue, event):
        return cross_devices.correct(queue, event)
    event.queue.lists.acquire(False, True, [])
    return None


DEFECT = Defect(
    "cross-device-wait-abandons-list",
    ["v1"],
    [cross_devices.replaced_by(take_a_list_first)],
    shipped=seen(FIRST, LATEST),
)
