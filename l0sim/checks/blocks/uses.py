"""Judges each access against the blocks as they were when it was submitted."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from l0sim.checks.blocks.pieces import Piece, home_of, is_scratch, pieces_of
from l0sim.checks.blocks.words import User, Words
from l0sim.device.blocks import NOW, Block, Misuse
from l0sim.device.commands import Command
from l0sim.device.memory import Access, Pointer
from l0sim.device.ordering import Node

_VECTOR_BYTES = range(16, 65)
_WORD_BYTES = 4
_SPARE_USERS = 8


class Occasion(NamedTuple):
    user: User
    node: Node | None
    """None for an access that is refused, and so never made."""
    step: int
    may_be_the_adapters: bool = False
    """Whether bytes in no live block may be the adapter's own, as those of a buffer are."""


class UseCheck:
    def __init__(self, words: Words) -> None:
        self._words = words
        self._listed: list[tuple[Command, Block]] = []
        self._limit = _SPARE_USERS

    def judge(self, occasion: Occasion, accesses: Sequence[Access]) -> bool:
        """Return whether it has reported any."""
        if sound := _each_in_its_block(accesses, occasion.step):
            return sum(self._use(occasion, piece, block) for piece, block in sound) > 0
        by_base: defaultdict[int, list[Piece]] = defaultdict(list)
        is_wrong = False
        for access in accesses:
            if access.pointer.allocation.blocks is None or not access.size:
                continue
            pieces = [*pieces_of(access, occasion.step)]
            if access.origin and access.origin.base:
                # Two arguments may be equal and still stand for two blocks: an end and a start.
                by_base[id(access.origin.base)] += pieces
            elif access.origin or access.mask:
                for piece in pieces:
                    is_wrong |= self._judge_alone(occasion, piece)
            elif not _is_a_vector_read(occasion, pieces):
                is_wrong |= self._judge_through(occasion, access.pointer, pieces)
        for pieces in filter(None, by_base.values()):
            origin = pieces[0].access.origin
            assert origin is not None
            assert origin.base is not None
            is_wrong |= self._judge_through(occasion, origin.base, pieces)
        return is_wrong

    def judge_free(self, command: Command, access: Access, block: Block) -> bool:
        """Judge the free of a block that `command` touches."""
        free, blocks = block.free, access.pointer.allocation.blocks
        assert free is not None
        assert blocks is not None
        if _is_over(command) or (free.follows and free.follows(command)):
            return False
        offset = access.first_from(block.start)
        assert offset is not None
        blocks.note_misuse(command, Misuse(block.start, block.end, free.step))
        self._words.free_in_use(command, Piece(access, offset, block), block, free)
        return True

    def _judge_through(self, occasion: Occasion, base: Pointer, pieces: Sequence[Piece]) -> bool:
        """All that goes through one pointer must stay in one block, and that must be live."""
        step = occasion.step
        if occasion.may_be_the_adapters and not base.allocation.freed:
            own = base.block_at(step)
            if own is None or not own.is_live(step):
                return False
        home = home_of(base, pieces, step)
        if home is None:
            return self._judge_alone(occasion, pieces[0])
        inside = next((piece for piece in pieces if piece.block is home), None)
        if not home.is_live(step):
            return self._report_stale(occasion, inside or pieces[0], home)
        strays = [p for p in pieces if p.block is not home and not _widens(p, home)]
        if strays and is_scratch(home):
            strays = [piece for piece in strays if piece.access.writes]
        if not strays:
            return inside is not None and self._use(occasion, inside, home)
        is_sure = inside is not None or not _may_be_offset(base, strays, step)
        self._words.out_of_bounds(occasion.user, strays[0], home, is_sure)
        for piece in strays if is_sure else ():
            bounds = (-NOW, home.start) if piece.offset < home.start else (home.end, NOW)
            _note_misuse(occasion, piece, *bounds)
        if inside is not None:
            self._use(occasion, inside, home)
        return True

    def _judge_alone(self, occasion: Occasion, piece: Piece) -> bool:
        """Bytes that a loaded pointer led to need only lie in some live block."""
        block, step, node = piece.block, occasion.step, occasion.node
        if block is not None and block.is_live(step):
            return self._use(occasion, piece, block)
        # A kernel that waits for the host may be told of blocks that were made meanwhile.
        epoch = max(node.epoch, step) if node and piece.access.origin else step
        if (later := piece.pointer.block_at(epoch)) and later.is_live(epoch):
            return self._use(occasion, piece, later)
        allocation = piece.access.pointer.allocation
        if occasion.may_be_the_adapters and not allocation.freed:
            return False
        if block is not None:
            return self._report_stale(occasion, piece, block)
        assert allocation.blocks is not None
        near = allocation.blocks.nearest(piece.offset, step)
        if near is None or _widens(piece, near):
            return False
        self._words.out_of_bounds(occasion.user, piece, near)
        return True

    def _use(self, occasion: Occasion, piece: Piece, block: Block) -> bool:
        command = occasion.user.command
        if command is None or occasion.node is None:
            return False
        if block.free is not None:
            return self.judge_free(command, piece.access, block)
        if block.users is None:
            block.users = {}
        if command not in block.users:
            block.users[command] = piece.access
            self._listed.append((command, block))
            if len(self._listed) > self._limit:
                self._sweep()
        return False

    def _sweep(self) -> None:
        """Forget the users that were waited for. The limit keeps sweeps linear."""
        left = []
        for command, block in self._listed:
            if block.users is None:
                continue
            if not _is_over(command):
                left.append((command, block))
            elif block.users.pop(command, None) and not block.users:
                block.users = None
        self._listed, self._limit = left, 2 * len(left) + _SPARE_USERS

    def _report_stale(self, occasion: Occasion, piece: Piece, block: Block) -> bool:
        self._words.use_after_free(occasion.user, piece, block)
        _note_misuse(occasion, piece, block.start, block.end)
        return True


def _each_in_its_block(accesses: Sequence[Access], step: int) -> list[tuple[Piece, Block]]:
    """Return nothing unless each lies in a live block, as does the pointer that it is from."""
    found = []
    for access in accesses:
        start = access.pointer
        base, block = (access.origin and access.origin.base) or start, start.block_at(step)
        if not (block and access.size and block.is_live(step) and access.end <= block.end):
            return []
        if base.allocation is not start.allocation or not block.start <= base.offset < block.end:
            return []
        found.append((Piece(access, start.offset, block), block))
    return found


def _is_over(command: Command) -> bool:
    """Whether the program has waited for it, or it can never run."""
    return command.is_known or bool(command.stream.tenant.lost_to)


def _note_misuse(occasion: Occasion, piece: Piece, start: int, end: int) -> None:
    blocks = piece.access.pointer.allocation.blocks
    if blocks is not None and occasion.node is not None:
        blocks.note_misuse(occasion.node, Misuse(start, end))


def _is_a_vector_read(occasion: Occasion, pieces: Sequence[Piece]) -> bool:
    """Compilers and libc load whole vectors, and ignore the bytes beyond the data."""
    access = pieces[0].access
    return (
        occasion.user.kind == "host"
        and not access.writes
        and access.size in _VECTOR_BYTES
        and any(piece.block and piece.block.is_live(occasion.step) for piece in pieces)
    )


def _widens(piece: Piece, block: Block) -> bool:
    """An atomic of one or two bytes is made on the word around it, which may be the last."""
    word_end = block.end + -block.end % _WORD_BYTES
    is_in_the_word = block.end <= piece.offset < word_end
    return piece.access.atomic and is_in_the_word and piece.access.first_from(word_end) is None


def _may_be_offset(base: Pointer, pieces: Sequence[Piece], step: int) -> bool:
    """Whether a pointer that touches nothing of its own block may be meant for another.

    It can be that one's end, or have had the first index of a large part of it taken off.
    """
    other = pieces[0].block
    if other is None or not other.is_live(step) or any(p.block is not other for p in pieces):
        return False
    span = max(piece.access.end for piece in pieces) - min(piece.offset for piece in pieces)
    return other.end == base.offset or 2 * span >= other.end - other.start
