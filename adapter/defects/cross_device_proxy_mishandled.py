"""The proxy for another device is enqueued like an internal command, and nothing looks after it.

So it may stay in an open batch, a discard queue resets it at once, and the event behind it leaks.
"""

from adapter.defects.barrier_without_event_leaks_last import leak
from adapter.defects.defect import Defect
from adapter.v1.dependencies import is_out_of_reach
from adapter.v1.event import Event, Waited
from adapter.v1.queue import Queue


def as_an_internal_command(queue: Queue, event: Event) -> Event | None:
    producer = event.queue
    entered_after: list[Waited] = []
    command_list = producer.acquire_list(False, True, entered_after)
    for each in entered_after:
        each.drop()
    if not is_out_of_reach(queue, event):
        return None
    proxy = producer.create_event(event.type, command_list, True, False, True)
    # A discard queue files all that it recycles under its own device.
    assert proxy.pooled is not None
    proxy.key = proxy.pooled.key = proxy.key._replace(device=producer.device.ze)
    leak(event)
    producer.steps.signal_proxy(command_list.ze, proxy, [event.ze])
    producer.submit(command_list, False, True)
    proxy.hold()
    return proxy


DEFECT = Defect("cross-device-proxy-mishandled", {"v1": {"cross_devices": as_an_internal_command}})
