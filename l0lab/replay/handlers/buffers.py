"""Buffers, and the commands on them."""

from typing import Any

from adapter import MapFlag, MemFlag
from l0lab.replay.call import LoggedCall, flags_of
from l0lab.replay.handlers.commands import pattern_of
from l0lab.replay.handlers.table import enqueue, replays
from l0lab.replay.objects import Objects, Unknown


def transfer_of(objects: Objects, call: LoggedCall) -> tuple[Any, ...]:
    """Return the arguments of a read or a write."""
    buffer, host = objects.require("buffer", call["hBuffer"]), objects.pointer(call["pDst", "pSrc"])
    return buffer, call["offset"].number, call["size"].number, host


def copy_of(objects: Objects, call: LoggedCall) -> tuple[Any, ...]:
    ends = call["hBufferSrc", "hSrcMem"], call["hBufferDst", "hDstMem"]
    numbers = (call[name].number for name in ("srcOffset", "dstOffset", "size"))
    return *(objects.require("buffer", end) for end in ends), *numbers


def fill_of(objects: Objects, call: LoggedCall) -> tuple[Any, ...]:
    buffer, pattern = objects.require("buffer", call["hBuffer"]), pattern_of(call["patternSize"])
    return buffer, pattern, call["offset"].number, call["size"].number


@replays("urMemBufferCreate")
def _create(objects: Objects, call: LoggedCall) -> None:
    flags, logged = (
        flags_of(call["flags"], MemFlag, "UR_MEM_FLAG_"),
        call["pProperties"].member("pHost"),
    )
    # SYCL passes its host pointer even where the flags say that nothing is to use it.
    wanted = flags & (MemFlag.USE_HOST_POINTER | MemFlag.ALLOC_COPY_HOST_POINTER)
    host = objects.pointer(logged) if logged and wanted else None
    buffer = objects.ur.mem_buffer_create(objects.context(call), call["size"].number, flags, host)
    objects.bind("buffer", call, call["phBuffer"], buffer)


@replays("urMemBufferPartition")
def _partition(objects: Objects, call: LoggedCall) -> None:
    region = call["pRegion", "pBufferCreateInfo"]
    origin, size = region.member("origin"), region.member("size")
    if origin is None or size is None:
        raise Unknown
    parent = objects.require("buffer", call["hBuffer"])
    part = objects.ur.mem_buffer_partition(parent, origin.number, size.number)
    objects.bind("buffer", call, call["phMem"], part)


@replays("urEnqueueMemBufferRead", "urEnqueueMemBufferWrite")
def _transfer(objects: Objects, call: LoggedCall) -> None:
    ur, blocking = objects.ur, bool(call["blockingRead", "blockingWrite"].number)
    move = ur.enqueue_mem_buffer_read if "Read" in call.function else ur.enqueue_mem_buffer_write
    enqueue(objects, call, move, *transfer_of(objects, call), blocking=blocking)


@replays("urEnqueueMemBufferCopy")
def _copy(objects: Objects, call: LoggedCall) -> None:
    enqueue(objects, call, objects.ur.enqueue_mem_buffer_copy, *copy_of(objects, call))


@replays("urEnqueueMemBufferFill")
def _fill(objects: Objects, call: LoggedCall) -> None:
    enqueue(objects, call, objects.ur.enqueue_mem_buffer_fill, *fill_of(objects, call))


@replays("urEnqueueMemBufferMap")
def _map(objects: Objects, call: LoggedCall) -> None:
    buffer = objects.require("buffer", call["hBuffer"])
    flags = flags_of(call["mapFlags"], MapFlag, "UR_MAP_FLAG_")
    span, blocking = (call["offset"].number, call["size"].number), bool(call["blockingMap"].number)
    view = enqueue(
        objects, call, objects.ur.enqueue_mem_buffer_map, buffer, flags, *span, blocking=blocking
    )
    if call.succeeded:
        objects.views.add(call["ppRetMap"].target.number, view)


@replays("urEnqueueMemUnmap")
def _unmap(objects: Objects, call: LoggedCall) -> None:
    buffer = objects.require("buffer", call["hMem"])
    view = objects.views.take(call["pMappedPtr"].number, False)
    if view is None:
        raise Unknown
    enqueue(objects, call, objects.ur.enqueue_mem_unmap, buffer, view)
