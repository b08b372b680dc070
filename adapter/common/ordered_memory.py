"""Allocation and free in a queue's order.

A freed block serves the same queue's next allocation that fits, and goes back to the driver when
the queue is next finished.
"""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from attrs import define

from adapter.api.commands import Allocate, Free
from adapter.api.handles import Event
from adapter.api.types import CommandType
from adapter.common.device import Device
from adapter.common.work import Submit, Work, marker
from adapter.steps import step
from l0sim import MemoryType, Pointer

if TYPE_CHECKING:
    from adapter.common.context import Context

_TYPES = {
    MemoryType.DEVICE: CommandType.ENQUEUE_USM_DEVICE_ALLOC_EXP,
    MemoryType.SHARED: CommandType.ENQUEUE_USM_SHARED_ALLOC_EXP,
    MemoryType.HOST: CommandType.ENQUEUE_USM_HOST_ALLOC_EXP,
}


@define(eq=False)
class FreedBlock:
    start: Pointer
    freed: Event | None
    """The held event of its free."""
    owner: "OrderedMemory"
    serial: int
    """Its number among its owner's frees."""

    def forget_free(self) -> None:
        freed, self.freed = self.freed, None
        if freed is not None:
            freed.drop()


class OrderedMemory:
    def __init__(self, context: "Context", device: Device, in_order: bool, submit: Submit) -> None:
        self.context = context
        self.in_order = in_order
        self.submit = submit
        self.device = device
        self._blocks = context.freed_blocks
        self._steps = context.backend.steps
        self._frees = 0

    @abstractmethod
    def must_follow(self, block: FreedBlock) -> bool:
        """Whether an allocation that gets `block` has to wait for the event of its free."""

    @abstractmethod
    def drop_unneeded(self, block: FreedBlock, allocation: Work) -> None:
        """Let go of an event that the allocation need not follow. When decides its reuse."""

    @abstractmethod
    def submit_allocation(
        self, work: Work, wait: Sequence[Event], freed: Event | None, want_event: bool
    ) -> Event | None:
        """`wait` ends with `freed`, if there is one."""

    @abstractmethod
    def submit_free(self, work: Work, wait: Sequence[Event], want_event: bool) -> Event | None:
        """On an out-of-order queue the work must get an event, wanted or not."""

    def allocate(self, command: Allocate, wait: Sequence[Event], want_event: bool) -> Event | None:
        block = self._take(command)
        work, freed = marker(self.context.driver, _TYPES[command.memory_type]), block.freed
        if freed is not None and not self.must_follow(block):
            freed = None
            self.drop_unneeded(block, work)
        try:
            event = self.submit_allocation(
                work, [*wait, freed] if freed else wait, freed, want_event
            )
        except BaseException:
            self._blocks.append(block)
            raise
        if freed is not None:
            freed.drop()
        command.result = block.start
        return event

    def free(self, command: Free, wait: Sequence[Event], want_event: bool) -> Event | None:
        block = FreedBlock(command.start, None, self, 0)

        def keep(event: Event | None) -> None:
            if event is not None:
                event.hold()
            self._frees += 1
            block.freed, block.serial = event, self._frees
            self._blocks.append(block)

        work = marker(self.context.driver, CommandType.ENQUEUE_USM_FREE_EXP)
        work.appended = keep
        try:
            return self.submit_free(work, wait, want_event)
        except BaseException:
            # The memory is still the program's.
            if block in self._blocks:
                self._blocks.remove(block)
                if block.freed:
                    block.freed.drop()
            raise

    def mark(self) -> int:
        """Return a token for the frees so far."""
        return self._frees

    def give_back(self, mark: int) -> None:
        """Free the blocks from before `mark`, as the host has waited for their commands."""
        if self._blocks:
            due = [each for each in self._blocks if each.owner is self and each.serial <= mark]
            self._steps[sweep](self, due)

    def dispose_of(self, blocks: Sequence[FreedBlock]) -> None:
        # Another thread may allocate while this one is in the driver.
        for block in blocks:
            self._blocks.remove(block)
        for block in sorted(blocks, key=self._rank):
            self.context.give_back(block.start)
            if block.freed:
                block.freed.drop()

    def _take(self, command: Allocate) -> FreedBlock:
        memory_type = command.memory_type
        device = None if memory_type is MemoryType.HOST else self.device
        alike = [
            block
            for block in self._blocks
            if block.start.allocation.type is memory_type
            and block.start.allocation.device is (device and device.ze)
        ]
        fitting = [block for block in alike if 0 < command.size <= block.start.allocation.size]
        if usable := self._steps[reusable_blocks](self, fitting):
            self._blocks.remove(best := min(usable, key=self._rank))
            return best
        return FreedBlock(self._steps[new_block](self, command, alike), None, self, 0)

    def _rank(self, block: FreedBlock) -> tuple[int, int]:
        """Upstream goes by size and then by address, and the simulated driver's addresses rise."""
        return block.start.allocation.size, self.context.usm[block.start]


@step
def reusable_blocks(memory: OrderedMemory, fitting: list[FreedBlock]) -> list[FreedBlock]:
    """Another queue's block would make the allocation wait for that queue."""
    return [block for block in fitting if block.owner is memory]


@step
def new_block(memory: OrderedMemory, command: Allocate, alike: list[FreedBlock]) -> Pointer:
    """If the driver has no room, the freed blocks of that kind are no help: they may be in use."""
    device = None if command.memory_type is MemoryType.HOST else memory.device
    return memory.context.allocate(command.memory_type, command.size, device)


@step
def sweep(memory: OrderedMemory, due: list[FreedBlock]) -> None:
    """Give back the blocks that a finished queue has freed."""
    memory.dispose_of(due)
