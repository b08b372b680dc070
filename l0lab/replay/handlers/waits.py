"""Waits and queries. A query that told the program of finished work is a wait too."""

from adapter import EventInfo, EventStatus, ProfilingInfo, QueueInfo, UrError, UrResult
from l0lab.replay.answers import (
    asked_time,
    asks_emptiness,
    asks_status,
    said_complete,
    said_empty,
    said_time,
)
from l0lab.replay.call import LoggedCall
from l0lab.replay.objects import Objects, Unknown


def wait_for_events(objects: Objects, call: LoggedCall) -> None:
    logged = call["phEventWaitList"]
    if (events := objects.events(logged)) or not logged.items:
        objects.ur.event_wait(events)


def wait_for_device(objects: Objects, call: LoggedCall) -> None:
    device = objects.device(call["hDevice"])
    parts = device, *objects.ur.device_partition(device)
    for queue in objects.held("queue"):
        if queue.device in parts and call.succeeded:
            objects.ur.queue_finish(queue)


def query_event(objects: Objects, call: LoggedCall) -> None:
    event = objects.find("event", call["hEvent"])
    if event is None or not call.succeeded:
        raise Unknown
    if call["propName"].text.endswith("COMMAND_QUEUE"):
        objects.ur.event_get_info(event, EventInfo.COMMAND_QUEUE)
    elif asks_status(call):
        status = objects.ur.event_get_info(event, EventInfo.COMMAND_EXECUTION_STATUS)
        if said_complete(call) and status is not EventStatus.COMPLETE:
            objects.ur.event_wait([event])


def query_time(objects: Objects, call: LoggedCall) -> None:
    """Whether there is a time yet depends on timing, and on flags that the log may lack."""
    event, moment = objects.find("event", call["hEvent"]), asked_time(call)
    if event is None:
        raise Unknown
    try:
        objects.ur.event_get_profiling_info(event, moment)
    except UrError as error:
        if error.result is UrResult.INVALID_EVENT:
            raise
        if moment >= ProfilingInfo.COMMAND_START and said_time(call):
            objects.ur.event_wait([event])
    if not call.succeeded:
        raise Unknown


def query_queue(objects: Objects, call: LoggedCall) -> None:
    queue = objects.queue(call)
    if call.succeeded and asks_emptiness(call):
        was_empty = said_empty(call)
        if not objects.ur.queue_get_info(queue, QueueInfo.EMPTY) and was_empty:
            objects.ur.queue_finish(queue)
