"""A wait for another device takes a list of the producer's, even if it then needs no proxy."""

from adapter.defects.defect import Defect
from adapter.v1.dependencies import cross_devices, is_out_of_reach
from adapter.v1.event import Event, Waited
from adapter.v1.queue import Queue


def take_a_list_first(queue: Queue, event: Event) -> Event | None:
    if is_out_of_reach(queue, event):
        return cross_devices(queue, event)
    entered_after: list[Waited] = []
    event.queue.acquire_list(False, True, entered_after)
    for each in entered_after:
        each.drop()
    return None


DEFECT = Defect("cross-device-wait-abandons-list", {"v1": {"cross_devices": take_a_list_first}})
