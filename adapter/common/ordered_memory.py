"""Allocation and free in a queue's order.

A freed block serves the same queue's next allocation that fits, and goes back to the driver when
the queue is next finished.
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from adapter.api.commands import Allocate, Free
from adapter.api.handles import Event
from adapter.api.types import CommandType
from adapter.common.device import Device
from adapter.common.work import Submit, Work, marker
from l0sim import MemoryType, Pointer

if TYPE_CHECKING:
    from adapter.common.context import Context

_TYPES = {
    MemoryType.DEVICE: CommandType.ENQUEUE_USM_DEVICE_ALLOC_EXP,
    MemoryType.SHARED: CommandType.ENQUEUE_USM_SHARED_ALLOC_EXP,
    MemoryType.HOST: CommandType.ENQUEUE_USM_HOST_ALLOC_EXP,
}


class _Block(NamedTuple):
    start: Pointer
    freed: Event | None
    """The held event of its free."""


class OrderedMemory:
    def __init__(self, context: "Context", device: Device, in_order: bool, submit: Submit) -> None:
        self.context = context
        self.in_order = in_order
        self.submit = submit
        self._device = device
        self._blocks: dict[int, _Block] = {}
        self._frees = 0

    @abstractmethod
    def must_follow(self, freed: Event) -> bool:
        """Whether a block's next allocation has to wait for the event of its free."""

    @abstractmethod
    def submit_allocation(
        self, work: Work, wait: Sequence[Event], freed: Event | None, want_event: bool
    ) -> Event | None:
        """`wait` ends with `freed`, if there is one."""

    @abstractmethod
    def submit_free(self, work: Work, wait: Sequence[Event], want_event: bool) -> Event | None:
        """On an out-of-order queue the work must get an event, wanted or not."""

    def allocate(self, command: Allocate, wait: Sequence[Event], want_event: bool) -> Event | None:
        start, freed = self._take(command)
        if freed is not None and not self.must_follow(freed):
            freed.drop()
            freed = None
        work = marker(self.context.driver, _TYPES[command.memory_type])
        try:
            event = self.submit_allocation(
                work, [*wait, freed] if freed else wait, freed, want_event
            )
        except BaseException:
            self._keep(start, freed)
            raise
        if freed is not None:
            freed.drop()
        command.result = start
        return event

    def free(self, command: Free, wait: Sequence[Event], want_event: bool) -> Event | None:
        kept: list[int] = []

        def keep(event: Event | None) -> None:
            if event is not None:
                event.hold()
            kept.append(self._keep(command.start, event))

        work = marker(self.context.driver, CommandType.ENQUEUE_USM_FREE_EXP)
        work.appended = keep
        try:
            return self.submit_free(work, wait, want_event)
        except BaseException:
            # The block is still the program's.
            if kept and (block := self._blocks.pop(kept[0], None)) and block.freed:
                block.freed.drop()
            raise

    def mark(self) -> int:
        """Return a token for the frees so far."""
        return self._frees

    def give_back(self, mark: int) -> None:
        """Free the blocks from before `mark`, as the host has waited for their commands."""
        if not self._blocks:
            return
        due = sorted((serial for serial in self._blocks if serial <= mark), key=self._rank)
        for block in [self._blocks.pop(serial) for serial in due]:
            self.context.give_back(block.start)
            if block.freed:
                block.freed.drop()

    def _take(self, command: Allocate) -> _Block:
        memory_type = command.memory_type
        device = None if memory_type is MemoryType.HOST else self._device
        fitting = [
            serial
            for serial, (start, _) in self._blocks.items()
            if 0 < command.size <= start.allocation.size
            and start.allocation.type is memory_type
            and start.allocation.device is (device and device.ze)
        ]
        if fitting:
            return self._blocks.pop(min(fitting, key=self._rank))
        return _Block(self.context.allocate(memory_type, command.size, device), None)

    def _keep(self, start: Pointer, freed: Event | None) -> int:
        self._frees += 1
        self._blocks[self._frees] = _Block(start, freed)
        return self._frees

    def _rank(self, serial: int) -> tuple[int, int]:
        """Upstream goes by size and then by address, and the simulated driver's addresses rise."""
        start = self._blocks[serial].start
        return start.allocation.size, self.context.usm[start]
