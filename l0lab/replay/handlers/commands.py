"""Commands on USM, and the commands that only synchronize."""

from l0lab.replay.call import LoggedCall, Value
from l0lab.replay.handlers.table import enqueue, replays
from l0lab.replay.objects import Objects

_MAX_PATTERN_BYTES = 2**20


def pattern_of(size: Value) -> bytes:
    """A log gives a pattern's size, and not its bytes."""
    if size.number > _MAX_PATTERN_BYTES:
        raise size.unreadable("a size within the limit of 1 MiB")
    return bytes(size.number)


@replays("urEnqueueUSMFill")
def _usm_fill(objects: Objects, call: LoggedCall) -> None:
    destination, pattern = objects.pointer(call["pMem"]), pattern_of(call["patternSize"])
    enqueue(objects, call, objects.ur.enqueue_usm_fill, destination, pattern, call["size"].number)


@replays("urEnqueueUSMMemcpy")
def _usm_memcpy(objects: Objects, call: LoggedCall) -> None:
    ends = objects.pointer(call["pDst"]), objects.pointer(call["pSrc"])
    size, blocking = call["size"].number, bool(call["blocking"].number)
    enqueue(objects, call, objects.ur.enqueue_usm_memcpy, *ends, size, blocking=blocking)


@replays("urEnqueueEventsWait")
def _events_wait(objects: Objects, call: LoggedCall) -> None:
    enqueue(objects, call, objects.ur.enqueue_events_wait)


@replays("urEnqueueEventsWaitWithBarrier", "urEnqueueEventsWaitWithBarrierExt")
def _barrier(objects: Objects, call: LoggedCall) -> None:
    enqueue(objects, call, objects.ur.enqueue_events_wait_with_barrier)


@replays("urEnqueueTimestampRecordingExp")
def _timestamp(objects: Objects, call: LoggedCall) -> None:
    event = objects.ur.enqueue_timestamp_recording_exp(
        objects.queue(call),
        blocking=bool(call["blocking"].number),
        wait=objects.events(call["phEventWaitList"]),
    )
    objects.bind("event", call, call["phEvent"], event)
