"""A cross-device proxy is an internal event, so an in-order discard queue recycles it at once."""

from adapter.defects.defect import Defect
from adapter.v1.event import Event
from adapter.v1.lists import CommandList


def as_a_discarded_event(event: Event, command_list: CommandList) -> Event:
    proxy = event.queue.create_event(event.type, command_list, True, False, True)
    # A discard queue files all that it recycles under its own device.
    assert proxy.pooled is not None
    proxy.key = proxy.pooled.key = proxy.key._replace(device=event.queue.device.ze)
    return proxy


DEFECT = Defect("cross-device-proxy-reset-early", {"v1": {"create_proxy": as_a_discarded_event}})
