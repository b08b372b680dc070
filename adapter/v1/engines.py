"""Which engines a queue may use, and which type a command goes to."""

from collections import deque
from collections.abc import Sequence

from adapter.api.commands import Command, Copy, CopyRows, Fill
from adapter.api.types import CommandType, UrError, UrResult
from adapter.common.backend import Backend
from adapter.common.context import Context
from adapter.common.device import Device, Engine
from adapter.common.settings import Settings
from adapter.steps import step
from l0sim import MemoryType, Pointer

Rotations = tuple[deque[Engine], deque[Engine]]
"""A queue's compute engines, then its copy engines: index it with `is_copy`. The first is next."""


def rotations_over(compute: Sequence[Engine], copy: Sequence[Engine] = ()) -> Rotations:
    return deque(compute), deque(copy)


def may_copy(settings: Settings, device: Device) -> bool:
    """Whether a list that belongs to no queue may be made for the main copy engine."""
    return bool(device.copy_engines) and settings.copy_engines != range(0)


def allowed_engines(
    settings: Settings, device: Device, compute_index: int | None, immediate_by_default: bool
) -> Rotations:
    index = settings.compute_engine if compute_index is None else compute_index
    compute = device.compute_engines if index < 0 else device.compute_engines[index : index + 1]
    if not compute:
        reason = f"{device} has no compute engine {index}, only {len(device.compute_engines)}"
        raise UrError(UrResult.INVALID_VALUE, reason)
    allowed = settings.copy_engines
    if allowed is None:
        # It is the device's default that counts here, whatever the queue's own flags say.
        allowed = range(1 if immediate_by_default else len(device.copy_engines))
    return rotations_over(compute, device.copy_engines[allowed.start : allowed.stop])


@step
def copy_engine_fills(backend: Backend, device: Device, pattern_size: int) -> bool:
    """Each fill is judged by its own pattern."""
    return device.copy_engines_can_fill(pattern_size)


@step
def copy_engine_copies(device: Device, types: set[MemoryType]) -> bool:
    """Whether a USM copy over the bus goes to a copy engine. DG2's is slow with shared memory."""
    return not (device.is_dg2 and MemoryType.SHARED in types)


class CopyChoice:
    """Decides which of a queue's commands go to a copy engine."""

    def __init__(self, context: Context, device: Device, in_order: bool, has_engines: bool) -> None:
        self._context = context
        self._device = device
        self._settings = settings = context.backend.settings
        self._allowed = has_engines and (settings.copy_engine_in_order or not in_order)
        self.candidates = {Copy, CopyRows, *([Fill] if settings.copy_engine_for_fill else [])}
        """The kinds of command that are worth asking about."""

    def takes(self, command: Command | None) -> bool:
        # As upstream, the driver is asked about the memory even if there is no choice.
        return self._prefers(command) and self._allowed

    def _prefers(self, command: Command | None) -> bool:
        for_d2d = self._settings.copy_engine_for_d2d
        match command:
            case Fill(pattern=pattern):
                backend = self._context.backend
                return backend.steps[copy_engine_fills](backend, self._device, len(pattern))
            case (
                Copy(Pointer() as destination, Pointer() as source)
                | CopyRows(destination=destination, source=source)
            ):
                types = {self._context.memory_type(source), self._context.memory_type(destination)}
                suits = self._context.backend.steps[copy_engine_copies]
                return for_d2d or (types != {MemoryType.DEVICE} and suits(self._device, types))
            case Copy(type=CommandType.MEM_BUFFER_COPY):
                return for_d2d
        return True
