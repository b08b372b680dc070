"""Waits and queries. A query that told the program of finished work is a wait too."""

from adapter import EventInfo, EventStatus, QueueInfo
from l0lab.replay.call import LoggedCall
from l0lab.replay.handlers.table import replays
from l0lab.replay.objects import Objects, Unknown


@replays("urEventWait")
def _event_wait(objects: Objects, call: LoggedCall) -> None:
    logged = call["phEventWaitList"]
    if (events := objects.events(logged)) or not logged.items:
        objects.ur.event_wait(events)


@replays("urQueueFinish")
def _queue_finish(objects: Objects, call: LoggedCall) -> None:
    objects.ur.queue_finish(objects.queue(call))


@replays("urDeviceWaitExp")
def _device_wait(objects: Objects, call: LoggedCall) -> None:
    device = objects.device(call["hDevice"])
    parts = device, *objects.ur.device_partition(device)
    for queue in objects.held("queue"):
        if queue.device in parts and call.succeeded:
            objects.ur.queue_finish(queue)


@replays("urQueueFlush")
def _queue_flush(objects: Objects, call: LoggedCall) -> None:
    objects.ur.queue_flush(objects.queue(call))


@replays("urEventGetInfo")
def _event_get_info(objects: Objects, call: LoggedCall) -> None:
    event = objects.find("event", call["hEvent"])
    if event is None or not call.succeeded:
        raise Unknown
    if call["propName"].text.endswith("COMMAND_QUEUE"):
        objects.ur.event_get_info(event, EventInfo.COMMAND_QUEUE)
    elif call["propName"].text.endswith("EXECUTION_STATUS"):
        status = objects.ur.event_get_info(event, EventInfo.COMMAND_EXECUTION_STATUS)
        if "STATUS_COMPLETE" in call["pPropValue"].text and status is not EventStatus.COMPLETE:
            objects.ur.event_wait([event])


@replays("urQueueGetInfo")
def _queue_get_info(objects: Objects, call: LoggedCall) -> None:
    queue = objects.queue(call)
    if call.succeeded and call["propName"].text.endswith("_EMPTY"):
        # 2025.0 prints this boolean as a raw byte.
        was_empty = call["pPropValue"].text.endswith(("(true)", "(1)", "(\x01)"))
        if not objects.ur.queue_get_info(queue, QueueInfo.EMPTY) and was_empty:
            objects.ur.queue_finish(queue)
