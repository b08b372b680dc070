"""Devices, contexts, queues and USM: making them and giving them back."""

from l0lab.replay.call import LoggedCall
from l0lab.replay.handlers.table import replays
from l0lab.replay.objects import Objects


def _counted(kind: str, retain: str, release: str, argument: str) -> None:
    """Register the two functions that count references to a kind of object."""
    replays(retain)(lambda objects, call: objects.retain(kind, call[argument]))
    replays(release)(lambda objects, call: objects.release(kind, call[argument]))


for _noun in ("Context", "Queue", "Event", "Program", "Kernel"):
    _counted(_noun.lower(), f"ur{_noun}Retain", f"ur{_noun}Release", f"h{_noun}")
_counted("buffer", "urMemRetain", "urMemRelease", "hMem")
_counted(
    "command_buffer", "urCommandBufferRetainExp", "urCommandBufferReleaseExp", "hCommandBuffer"
)


@replays("urDeviceGet", "urDeviceGetSelected")
def _device_get(objects: Objects, call: LoggedCall) -> None:
    objects.list_devices([item.number for item in call["phDevices"].items])


@replays("urDevicePartition")
def _device_partition(objects: Objects, call: LoggedCall) -> None:
    if tiles := [item.number for item in call["phSubDevices"].items]:
        objects.name_tiles(objects.device(call["hDevice"]), tiles)


@replays("urContextCreate", "urContextCreateWithNativeHandle")
def _context_create(objects: Objects, call: LoggedCall) -> None:
    devices = [objects.device(item) for item in call["phDevices"].items]
    objects.bind("context", call, call["phContext"], objects.ur.context_create(devices))


@replays("urQueueCreate", "urQueueCreateWithNativeHandle")
def _queue_create(objects: Objects, call: LoggedCall) -> None:
    objects.bind("queue", call, call["phQueue"], objects.make_queue(call))


@replays("urUSMHostAlloc", "urUSMDeviceAlloc", "urUSMSharedAlloc")
def _usm_alloc(objects: Objects, call: LoggedCall) -> None:
    ur, context, size = objects.ur, objects.context(call), call["size"].number
    if call.function == "urUSMHostAlloc":
        pointer = ur.usm_host_alloc(context, size)
    else:
        allocate = ur.usm_device_alloc if "Device" in call.function else ur.usm_shared_alloc
        pointer = allocate(context, objects.device(call["hDevice"]), size)
    if call.succeeded:
        objects.memory.add(call["ppMem"].target.number, pointer, size)
    else:
        ur.usm_free(context, pointer)


@replays("urUSMFree")
def _usm_free(objects: Objects, call: LoggedCall) -> None:
    context = objects.context(call)
    if not call.succeeded:
        objects.ur.usm_free(context, objects.pointer(call["pMem"]))
    elif pointer := objects.free(call["pMem"]):
        objects.ur.usm_free(context, pointer)
