"""Tells the machine of the program's blocks of USM, and of what UR says of their lives."""

from collections.abc import Callable
from weakref import WeakSet

from adapter.api.handles import Buffer
from adapter.api.types import UrError, UrResult
from adapter.contract.records import Record
from l0sim import Access, Block, Call, Command, Machine, MemoryType, Pointer, format_bytes

_KEPT_FOR_REUSE = {MemoryType.HOST: 2 * 2**20, MemoryType.DEVICE: 4 * 2**20}
"""Up to these sizes, Intel's adapters keep a freed block with no word to the driver."""
_UNSEEN_ALLOCATION = "urUSMPitchedAllocExp"


class OutOfRange(UrError):
    """A call was given a range that leaves its allocation."""

    def __init__(self, start: Pointer, size: int) -> None:
        reason = f"{format_bytes(size)} at {start} reach outside the allocation"
        super().__init__(UrResult.INVALID_SIZE, reason)
        self.access = Access(start, size, False)

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return UrError, self.args


class UsmCheck:
    """SYCL forbids a free while a command may use the block. UR has urUSMFree wait for those."""

    def __init__(self, machine: Machine, on_first_buffer: Callable[[], None]) -> None:
        self._blocks = machine.blocks
        self._sight = machine.sight
        self._on_first_buffer = on_first_buffer
        self._has_buffers = self._has_views = False
        self._with_buffers: WeakSet[Call] = WeakSet()
        self._freeing: dict[Call, Block] = {}
        self._blocks.may_be_the_adapters = self._may_use_the_adapters_memory

    def note_allocation(self, record: Record) -> None:
        if record.result is not None:
            self._blocks.hand_out(record.result, record.operand, record.call)

    def begin_free(self, record: Record) -> None:
        pointer, blocks = record.operand, self._blocks
        if (block := self._block_to_free(record)) is None:
            return
        if blocks.under_sycl:
            blocks.take_back(pointer, block, record.call)
        elif blocks.log and _is_kept_for_reuse(pointer, block):
            # The adapter that wrote the log did not wait, whatever the one that replays it does.
            blocks.take_back(pointer, block, record.call, blame=blocks.log.blame_for_a_free)
        else:
            self._freeing[record.call] = block

    def end_free(self, record: Record) -> None:
        block = self._freeing.pop(record.call, None)
        # A free that was refused for its context has freed nothing.
        if block is None or record.freed is None:
            return
        allocation = record.operand.allocation
        went_to_the_driver = allocation.freed

        def has_waited_for(command: Command) -> bool:
            return went_to_the_driver or command.seen

        self._blocks.take_back(record.operand, block, record.call, has_waited_for, "adapter")

    def begin_ordered_free(self, record: Record) -> None:
        if (block := self._block_to_free(record)) is not None:
            self._freeing[record.call] = block

    def end_ordered_free(self, record: Record) -> None:
        block = self._freeing.pop(record.call, None)
        # What a graph frees is there again for each of its runs.
        if block and record.error is None and not (record.promise and record.promise.captured):
            self._blocks.take_back_in_order(record.operand, block, record.call)

    def judge_failure(self, record: Record) -> None:
        if isinstance(record.error, OutOfRange):
            self._blocks.refuse_range(record.call, record.error.access)

    def note_other_call(self, record: Record) -> None:
        if isinstance(record.made, Buffer) and not self._has_buffers:
            self._has_buffers = True
            self._on_first_buffer()
        elif record.call.function == _UNSEEN_ALLOCATION:
            self._blocks.has_unseen_blocks = True
            self._sight.miss("uses of freed blocks in a slab, once pitched memory was allocated")

    def note_buffers(self, record: Record) -> None:
        self._has_views |= record.call.function == "urEnqueueMemBufferMap"
        if record.buffers != []:
            self._with_buffers.add(record.call)

    def _block_to_free(self, record: Record) -> Block | None:
        """Report a pointer that is not the start of a live block."""
        pointer = record.operand
        if not isinstance(pointer, Pointer):
            if record.observed:
                self._blocks.refuse_free(record.call, None)
            return None
        block = pointer.block_at()
        if block and block.free is None and block.start == pointer.offset:
            return block
        # UR also frees what the program has from the driver itself.
        is_known = pointer.allocation.blocks or pointer.allocation.type is MemoryType.UNKNOWN
        if is_known and not self._blocks.has_unseen_blocks:
            self._blocks.refuse_free(record.call, pointer)
        return None

    def _may_use_the_adapters_memory(self, call: Call) -> bool:
        """Buffers and their views lie in the same slabs as the program's blocks."""
        function = call.function
        if self._blocks.has_unseen_blocks or not self._has_buffers:
            return self._blocks.has_unseen_blocks
        if function.startswith("host."):
            return self._has_views
        if "KernelLaunch" in function:
            return call in self._with_buffers
        return "USM" not in function


def _is_kept_for_reuse(pointer: Pointer, block: Block) -> bool:
    return block.end - block.start <= _KEPT_FOR_REUSE.get(pointer.allocation.type, 0)
