"""Devices, contexts, queues, pools and reusable events, and the counting of references."""

from adapter.ur.functions import FUNCTIONS
from l0lab.replay.call import LoggedCall, Value
from l0lab.replay.handlers.ordinary import make_call
from l0lab.replay.objects import Objects, Unknown

DEFAULT_POOL = "urUSMPoolGetDefaultDevicePoolExp"
"""It lends the context's own pool, which the program does not release."""
SIGNALLING_BARRIER = "urEnqueueEventsWaitWithBarrierExt"
"""Its output may be a reusable event that it was given."""


def retain(objects: Objects, call: LoggedCall) -> None:
    objects.retain(*_counted(call))


def release(objects: Objects, call: LoggedCall) -> None:
    objects.release(*_counted(call))


def list_devices(objects: Objects, call: LoggedCall) -> None:
    objects.list_devices([item.number for item in call["phDevices"].items])


def partition_device(objects: Objects, call: LoggedCall) -> None:
    if tiles := [item.number for item in call["phSubDevices"].items]:
        objects.name_tiles(objects.device(call["hDevice"]), tiles)


def create_context(objects: Objects, call: LoggedCall) -> None:
    devices = [objects.device(item) for item in call["phDevices"].items]
    objects.bind("context", call, call["phContext"], objects.ur.context_create(devices))


def create_queue(objects: Objects, call: LoggedCall) -> None:
    objects.bind("queue", call, call["phQueue"], objects.make_queue(call))


def create_pool(objects: Objects, call: LoggedCall) -> None:
    device = call.get("hDevice")
    make_call(objects, call, device=device and objects.device(device))


def lend_pool(objects: Objects, call: LoggedCall) -> None:
    if call.succeeded:
        objects.references["pool"].forget_released(call["pPool"].target.number)


def create_event(objects: Objects, call: LoggedCall) -> None:
    if "INVALID_NULL" in call.result:
        raise Unknown
    make_call(objects, call, profiling="ENABLE_PROFILING" in call["pEventDesc"].text)


def barrier(objects: Objects, call: LoggedCall) -> None:
    output = call["phEvent"]
    event = objects.known("event", output.target) if output.has_target else None
    if event and event.held and event.reusable:
        make_call(objects, call, event=False, signal=event)
    else:
        make_call(objects, call)


def _counted(call: LoggedCall) -> tuple[str, Value]:
    handle = FUNCTIONS[call.function].parameters[0]
    return handle.type.kind, call[handle.logged]
