"""A cross-device proxy is an internal event, so an in-order discard queue recycles it at once."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.dependencies import create_proxy
from adapter.v1.event import Event
from adapter.v1.lists import CommandList


def as_a_discarded_event(event: Event, command_list: CommandList) -> Event:
    return event.queue.supply.create(event.type, command_list, discarded=True, multi_device=True)


DEFECT = Defect(
    "cross-device-proxy-reset-early",
    ["v1"],
    [create_proxy.replaced_by(as_a_discarded_event)],
    shipped=seen(FIRST, LATEST),
)
