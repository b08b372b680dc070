"""A cross-device proxy becomes its queue's last command, yet waits only for the event behind it."""

from adapter.defects.defect import Defect
from adapter.v1.event import Event, Waited
from adapter.v1.lists import CommandList
from adapter.v1.recovery import Attempt


def after_that_event_only(event: Event, attempt: Attempt) -> CommandList:
    entered_after: list[Waited] = []
    command_list = event.queue.acquire_list(False, True, entered_after)
    for each in entered_after:
        each.drop()
    event.hold()
    attempt.waits = [event]
    return command_list


DEFECT = Defect(
    "cross-device-proxy-breaks-in-order", {"v1": {"list_for_proxy": after_that_event_only}}
)
