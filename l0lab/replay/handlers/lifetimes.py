"""Devices, contexts and queues, and the counting of references."""

from adapter.ur.functions import FUNCTIONS
from l0lab.replay.call import LoggedCall, Value
from l0lab.replay.objects import Objects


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


def _counted(call: LoggedCall) -> tuple[str, Value]:
    handle = FUNCTIONS[call.function].parameters[0]
    return handle.type.kind, call[handle.logged]
