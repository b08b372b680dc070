"""USM and buffers: what a log says of them beyond plain arguments."""

from contextlib import AbstractContextManager, nullcontext, suppress

from adapter import MapFlag, MemFlag, UrError
from adapter.ur.functions import FUNCTIONS
from l0lab.replay.call import LoggedCall, flags_of
from l0lab.replay.handlers.ordinary import make_call
from l0lab.replay.objects import Objects, Unknown
from l0lab.replay.stand_ins import stand_in
from l0sim import Pointer


def allocate(objects: Objects, call: LoggedCall) -> None:
    pointer = make_call(objects, call)
    if call.succeeded:
        objects.memory.add(call["ppMem"].target.number, pointer, call["size"].number)
    elif FUNCTIONS[call.function].enqueues:
        objects.ur.enqueue_usm_free_exp(objects.queue(call), pointer)
    else:
        objects.ur.usm_free(objects.context(call), pointer)


def free(objects: Objects, call: LoggedCall) -> None:
    context = objects.context(call)
    if not call.succeeded:
        make_call(objects, call)
    elif pointer := objects.free(call["pMem"]):
        with _as_logged(objects, pointer):
            objects.ur.usm_free(context, pointer)


def free_in_order(objects: Objects, call: LoggedCall) -> None:
    if not call.succeeded:
        make_call(objects, call)
        return
    if pointer := objects.free(call["pMem"]):
        with _as_logged(objects, pointer):
            make_call(objects, call, start=pointer)
            return
    stand_in(objects, call)


def _as_logged(objects: Objects, pointer: Pointer) -> AbstractContextManager[None]:
    """A slab may take a wrong free without a word. Here it is refused, and has its finding."""
    is_reported = objects.machine.blocks.is_on and not objects.ur.holds_usm(pointer)
    return suppress(UrError) if is_reported else nullcontext()


def prefetch(objects: Objects, call: LoggedCall) -> None:
    make_call(objects, call, to_device="DEVICE_TO_HOST" not in call["flags"].text)


def create_buffer(objects: Objects, call: LoggedCall) -> None:
    flags = flags_of(call["flags"], MemFlag, "UR_MEM_FLAG_")
    logged = call["pProperties"].member("pHost")
    # SYCL passes its host pointer even where the flags say that nothing is to use it.
    wanted = flags & (MemFlag.USE_HOST_POINTER | MemFlag.ALLOC_COPY_HOST_POINTER)
    host = objects.pointer(logged) if logged and wanted else None
    make_call(objects, call, flags=flags, host=host)


def partition_buffer(objects: Objects, call: LoggedCall) -> None:
    region = call["pRegion", "pBufferCreateInfo"]
    origin, size = region.member("origin"), region.member("size")
    if origin is None or size is None:
        raise Unknown
    make_call(objects, call, origin=origin.number, size=size.number)


def map_buffer(objects: Objects, call: LoggedCall) -> None:
    view = make_call(objects, call, flags=flags_of(call["mapFlags"], MapFlag, "UR_MAP_FLAG_"))
    if call.succeeded:
        objects.views.add(address := call["ppRetMap"].target.number, view)
        objects.note_unseen_usm(address, call)


def unmap_buffer(objects: Objects, call: LoggedCall) -> None:
    buffer = objects.require("buffer", call["hMem"])
    view = objects.views.take(call["pMappedPtr"].number, False)
    if view is None:
        raise Unknown
    make_call(objects, call, buffer=buffer, mapped=view)
