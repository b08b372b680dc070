"""A cross-device proxy becomes its queue's last command, yet waits only for the event behind it."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.dependencies import list_for_proxy
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList


def after_that_event_only(event: Event, waits: list[Waited]) -> CommandList:
    command_list = event.queue.lists.acquire(False, True, [])
    event.hold()
    waits.append(event)
    return command_list


DEFECT = Defect(
    "cross-device-proxy-breaks-in-order",
    ["v1"],
    [list_for_proxy.replaced_by(after_that_event_only)],
    shipped=seen(FIRST, LATEST),
)
