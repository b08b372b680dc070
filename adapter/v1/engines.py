"""Which engines a queue may use, and which type a command goes to."""

from typing import TYPE_CHECKING

from adapter.api.commands import Command, Copy, CopyRows, Fill
from adapter.api.types import CommandType, UrError, UrResult
from adapter.common.device import Device
from adapter.v1.lists import Rotation
from l0sim import MemoryType, Pointer

if TYPE_CHECKING:
    from adapter.v1.backend import Backend
    from adapter.v1.queue import Queue


def rotations(
    backend: "Backend", device: Device, compute_index: int | None
) -> tuple[Rotation, Rotation]:
    index = backend.settings.compute_engine if compute_index is None else compute_index
    compute = device.compute_engines if index < 0 else device.compute_engines[index : index + 1]
    if not compute:
        reason = f"{device} has no compute engine {index}, only {len(device.compute_engines)}"
        raise UrError(UrResult.INVALID_VALUE, reason)
    allowed = backend.settings.copy_engines
    if allowed is None:
        # It is the device's default that counts here, whatever the queue's own flags say.
        allowed = range(1 if backend.immediate_by_default(device) else len(device.copy_engines))
    return Rotation(compute), Rotation(device.copy_engines[allowed.start : allowed.stop])


def uses_copy_engine(queue: "Queue", command: Command) -> bool:
    return (
        _prefers_copy_engine(queue, command)
        and bool(queue.rotations[True].engines)
        and (queue.settings.copy_engine_in_order or not queue.in_order)
    )


def _prefers_copy_engine(queue: "Queue", command: Command) -> bool:
    settings = queue.settings
    if isinstance(command, Fill):
        size = len(command.pattern)
        return settings.copy_engine_for_fill and queue.device.copy_engines_can_fill(size)
    match command:
        case (
            Copy(Pointer() as destination, Pointer() as source)
            | CopyRows(destination=destination, source=source)
        ):
            types = {queue.context.memory_type(source), queue.context.memory_type(destination)}
            slow_on_dg2 = queue.device.is_dg2 and MemoryType.SHARED in types
            crosses_bus = types != {MemoryType.DEVICE}
            return settings.copy_engine_for_d2d or (crosses_bus and not slow_on_dg2)
        case Copy(type=CommandType.MEM_BUFFER_COPY):
            return settings.copy_engine_for_d2d
    return isinstance(command, Copy)
