"""Keeps the ordering of a logged command that is not modelled."""

from adapter import Event
from adapter.ur.declaration import BLOCKING
from l0lab.replay.call import LoggedCall
from l0lab.replay.objects import Objects
from l0lab.replay.sync_points import record


def carries_events(call: LoggedCall) -> bool:
    return ".hQueue = " in call.text and ".phEventWaitList = " in call.text


def carries_sync_points(call: LoggedCall) -> bool:
    return ".hCommandBuffer = " in call.text and ".pSyncPointWaitList = " in call.text


def stand_in(objects: Objects, call: LoggedCall) -> None:
    """Put a one-byte fill of scratch memory in the call's place, with its links to others."""
    if carries_sync_points(call):
        fill = objects.ur.command_buffer_append_usm_fill_exp
        record(objects, call, fill, objects.machine.host.malloc(1), b"\0", 1)
        return
    ur, queue, output = objects.ur, objects.queue(call), call.get("phEvent")
    wanted = output is not None and not output.is_null
    blocking = (flag := call.get(*BLOCKING)) is not None and bool(flag.number)
    event: Event = ur.enqueue_usm_fill(
        queue,
        objects.machine.host.malloc(1),
        b"\0",
        1,
        wait=objects.events(call["phEventWaitList"]),
        event=wanted or blocking,
    )
    if blocking:
        ur.event_wait([event])
    if output is not None and wanted:
        objects.bind("event", call, output, event)
    elif blocking:
        ur.event_release(event)
