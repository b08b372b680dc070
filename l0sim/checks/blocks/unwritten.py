"""A kernel reads device memory that nothing has written since it was handed out."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from l0sim.checks.blocks.pieces import Piece, is_scratch, pieces_of
from l0sim.checks.blocks.words import User, Words
from l0sim.checks.blocks.written import Written
from l0sim.core.calls import Call
from l0sim.core.findings import Finding
from l0sim.device.blocks import Block
from l0sim.device.commands import Command
from l0sim.device.memory import Access, Allocation, MemoryType


class _Warning(NamedTuple):
    finding: Finding
    reader: Command
    access: Access


class UnwrittenCheck:
    def __init__(self, words: Words, skipped_kernels: Callable[[], int]) -> None:
        self._words = words
        self._skipped_kernels = skipped_kernels
        self._skipped = 0
        self._written: dict[Block, Written] = {}
        """Only for the live blocks that are known to have unwritten bytes."""
        self._warned: dict[Block, _Warning] = {}
        self._direct: WeakKeyDictionary[Allocation, Block] = WeakKeyDictionary()
        """What the program has from the driver itself, each as one block."""

    def follow(self, allocation: Allocation, block: Block) -> None:
        if allocation.type is MemoryType.DEVICE and not is_scratch(block):
            self._heed_skipped_kernels()
            self._written[block] = Written(block.start, block.end)

    def follow_direct(self, allocation: Allocation, made_by: Call) -> None:
        self._direct[allocation] = block = Block(allocation.name, 0, allocation.size, made_by)
        self.follow(allocation, block)

    def forget(self, memory: Block | Allocation) -> None:
        if block := memory if isinstance(memory, Block) else self._direct.pop(memory, None):
            self._written.pop(block, None)
            self._warned.pop(block, None)

    def take_all_as_written(self) -> None:
        self._written.clear()

    def judge(self, command: Command, accesses: Sequence[Access], step: int) -> None:
        """Writes count first, as the order of one kernel's accesses is not known."""
        self._heed_skipped_kernels()
        if not self._written or self._copies_nothing(command, accesses, step):
            return
        for access in (each for each in accesses if each.writes):
            allocation = access.pointer.allocation
            if allocation.original and allocation.type is MemoryType.DEVICE:
                self.take_all_as_written()
            for block, written in self._followed(access, step):
                if block in self._warned:
                    self._withdraw_if_a_race(block, command, access)
                covers = access.pointer.offset <= block.start and block.end <= access.end
                if not (is_full := covers and access.is_solid):
                    written.add(access)
                if is_full or written.is_full:
                    del self._written[block]
        for access in (each for each in accesses if each.origin and not each.writes):
            blocks = access.pointer.allocation.blocks
            if blocks and blocks.was_misused_by(command):
                continue
            for block, written in self._followed(access, step):
                if found := written.take_unwritten(access):
                    piece = Piece(access, found[0], block)
                    finding = self._words.unwritten(User.of(command), piece, block, found[1])
                    if finding.count == 1:
                        self._warned[block] = _Warning(finding, command, access)

    def _withdraw_if_a_race(self, block: Block, writer: Command, access: Access) -> None:
        """A reader that only came before its writer has the race check's finding."""
        finding, reader, read = self._warned[block]
        if not writer.is_safe_after(reader) and access.overlaps(read):
            del self._warned[block]
            if finding.count == 1:
                self._words.withdraw(finding)

    def _copies_nothing(self, command: Command, accesses: Sequence[Access], step: int) -> bool:
        """Whether it copies from a block that is all unwritten, which sets no byte."""
        return command.op.kind == "copy" and any(
            written.is_empty
            for access in accesses
            if not access.writes
            for _, written in self._followed(access, step)
        )

    def _followed(self, access: Access, step: int) -> Iterator[tuple[Block, Written]]:
        allocation = access.pointer.allocation
        if allocation.type is MemoryType.DEVICE:
            blocks = (piece.block for piece in pieces_of(access, step))
            for block in blocks if allocation.blocks else [self._direct.get(allocation)]:
                if block is not None and (written := self._written.get(block)):
                    yield block, written

    def _heed_skipped_kernels(self) -> None:
        if self._skipped != (skipped := self._skipped_kernels()):
            self._skipped = skipped
            self.take_all_as_written()
