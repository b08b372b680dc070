"""Allocation and free in a queue's order.

A freed block serves the same queue's next allocation that fits, and goes back to the driver when
the queue is next finished.
"""

from collections.abc import Sequence
from typing import NamedTuple

from adapter.api.commands import Allocate, Free
from adapter.api.handles import Event
from adapter.api.types import CommandType
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.work import Submit, marker
from l0sim import MemoryType, Pointer

_TYPES = {
    MemoryType.DEVICE: CommandType.ENQUEUE_USM_DEVICE_ALLOC_EXP,
    MemoryType.SHARED: CommandType.ENQUEUE_USM_SHARED_ALLOC_EXP,
    MemoryType.HOST: CommandType.ENQUEUE_USM_HOST_ALLOC_EXP,
}


class _Block(NamedTuple):
    start: Pointer
    freed: Event | None
    """What its next user must wait for, on an out-of-order queue."""


class OrderedMemory:
    def __init__(self, context: Context, device: Device, in_order: bool, submit: Submit) -> None:
        self._context = context
        self._device = device
        self._in_order = in_order
        self._submit = submit
        self._blocks: dict[int, _Block] = {}
        self._frees = 0

    def allocate(self, command: Allocate, wait: Sequence[Event], want_event: bool) -> Event | None:
        memory_type = command.memory_type
        device = None if memory_type is MemoryType.HOST else self._device
        fitting = [
            (block.start.allocation.size, serial)
            for serial, block in self._blocks.items()
            if 0 < command.size <= block.start.allocation.size
            and block.start.allocation.type is memory_type
            and block.start.allocation.device is (device and device.ze)
        ]
        if fitting:
            serial = min(fitting)[1]
            block = self._blocks.pop(serial)
        else:
            serial = self._frees = self._frees + 1
            block = _Block(self._context.allocate(memory_type, command.size, device), None)
        try:
            wait = [*wait, block.freed] if block.freed else wait
            event = self._submit(
                marker(self._context.driver, _TYPES[memory_type]), wait, want_event
            )
        except BaseException:
            self._blocks[serial] = block
            raise
        if block.freed:
            block.freed.release()
        command.result = block.start
        return event

    def free(self, command: Free, wait: Sequence[Event], want_event: bool) -> Event | None:
        work = marker(self._context.driver, CommandType.ENQUEUE_USM_FREE_EXP)
        event = self._submit(work, wait, want_event or not self._in_order)
        if event and want_event and not self._in_order:
            event.retain()
        self._frees += 1
        self._blocks[self._frees] = _Block(command.start, None if self._in_order else event)
        return event if want_event else None

    def mark(self) -> int:
        """Return a token for the frees so far."""
        return self._frees

    def give_back(self, mark: int) -> None:
        """Free the blocks from before `mark`, as the host has waited for their commands."""
        blocks = [self._blocks.pop(serial) for serial in list(self._blocks) if serial <= mark]
        for block in blocks:
            self._context.free(block.start)
            if block.freed:
                block.freed.release()
