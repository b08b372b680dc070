"""Which blocks an access falls in, and which one a pointer was meant for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from l0sim.core.places import Stack
from l0sim.device.blocks import Block
from l0sim.device.memory import Access, Pointer


class Piece(NamedTuple):
    """The part of an access that lies in one block, live or freed, or between blocks."""

    access: Access
    offset: int
    """Of its first byte."""
    block: Block | None

    @property
    def pointer(self) -> Pointer:
        return Pointer(self.access.pointer.allocation, self.offset)


def pieces_of(access: Access, step: int) -> Iterator[Piece]:
    """Cut it by the blocks as they were at `step`. Untouched ones cost nothing."""
    blocks = access.pointer.allocation.blocks
    offset = access.first_from(access.pointer.offset)
    while blocks is not None and offset is not None:
        block = blocks.at(offset, step)
        yield Piece(access, offset, block)
        boundary = blocks.boundary_after(offset, block, step)
        offset = None if boundary is None else access.first_from(boundary)


def home_of(base: Pointer, pieces: Sequence[Piece], step: int) -> Block | None:
    """Return the block that `base` stands for, given all that was touched through it.

    A valid pointer may be one past its block's end, or lie before its start as for indices that
    count from 1, and so in a neighbour. Only one at a block's very start speaks for itself.
    """
    touched = dict.fromkeys(piece.block for piece in pieces if piece.block)
    own, before = base.block_at(step), (base + -1).block_at(step)
    if own in touched:
        return own
    if own is not None and own.is_live(step) and own.start == base.offset:
        return own
    if before in touched:
        return before
    live = [block for block in (*touched, own) if block and block.is_live(step)]
    return next(iter(live or touched), own)


def is_scratch(block: Block) -> bool:
    """Whether it is oneMKL's own. Its kernels load a tile ahead, and drop what they never set."""
    place = block.made_by.where
    return isinstance(place, Stack) and place.through_onemkl
