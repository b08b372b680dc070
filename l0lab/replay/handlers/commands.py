"""Commands on USM, and the commands that only synchronize."""

from l0lab.replay.call import LoggedCall, Value
from l0lab.replay.handlers.table import enqueue, replays
from l0lab.replay.objects import Objects
from l0lab.replay.stand_ins import stand_in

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


@replays("urEnqueueUSMFill2D")
def _usm_fill_2d(objects: Objects, call: LoggedCall) -> None:
    start = objects.pointer(call["pMem"]), call["pitch"].number, pattern_of(call["patternSize"])
    rows = call["width"].number, call["height"].number
    enqueue(objects, call, objects.ur.enqueue_usm_fill_2d, *start, *rows)


@replays("urEnqueueUSMMemcpy2D")
def _usm_memcpy_2d(objects: Objects, call: LoggedCall) -> None:
    destination = objects.pointer(call["pDst"]), call["dstPitch"].number
    source = objects.pointer(call["pSrc"]), call["srcPitch"].number
    rows, blocking = (call["width"].number, call["height"].number), bool(call["blocking"].number)
    copy = objects.ur.enqueue_usm_memcpy_2d
    enqueue(objects, call, copy, *destination, *source, *rows, blocking=blocking)


@replays("urEnqueueUSMPrefetch")
def _prefetch(objects: Objects, call: LoggedCall) -> None:
    span = objects.pointer(call["pMem"]), call["size"].number
    to_device = "DEVICE_TO_HOST" not in call["flags"].text
    enqueue(objects, call, objects.ur.enqueue_usm_prefetch, *span, to_device=to_device)


@replays("urEnqueueUSMAdvise")
def _advise(objects: Objects, call: LoggedCall) -> None:
    span, output = (objects.pointer(call["pMem"]), call["size"].number), call["phEvent"]
    if event := objects.ur.enqueue_usm_advise(objects.queue(call), *span, event=not output.is_null):
        objects.bind("event", call, output, event)


@replays("urEnqueueUSMDeviceAllocExp", "urEnqueueUSMSharedAllocExp", "urEnqueueUSMHostAllocExp")
def _ordered_alloc(objects: Objects, call: LoggedCall) -> None:
    kind = call.function.removeprefix("urEnqueueUSM").removesuffix("AllocExp").lower()
    size = call["size"].number
    pointer = enqueue(objects, call, getattr(objects.ur, f"enqueue_usm_{kind}_alloc_exp"), size)
    if call.succeeded:
        objects.memory.add(call["ppMem"].target.number, pointer, size)
    else:
        objects.ur.enqueue_usm_free_exp(objects.queue(call), pointer)


@replays("urEnqueueUSMFreeExp")
def _ordered_free(objects: Objects, call: LoggedCall) -> None:
    pointer = objects.free(call["pMem"]) if call.succeeded else objects.pointer(call["pMem"])
    if pointer is None and call.succeeded:
        stand_in(objects, call)
    else:
        enqueue(objects, call, objects.ur.enqueue_usm_free_exp, pointer)


@replays("urEnqueueHostTaskExp")
def _host_task(objects: Objects, call: LoggedCall) -> None:
    enqueue(objects, call, objects.ur.enqueue_host_task_exp, dict)
