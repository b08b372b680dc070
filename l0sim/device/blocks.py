"""The blocks that a program was handed out of one larger allocation of the driver's."""

from bisect import bisect_left, bisect_right
from operator import attrgetter

from attrs import frozen

from l0sim.core.calls import Call


@frozen(repr=False)
class Block:
    name: str
    start: int
    end: int
    made_by: Call

    def __repr__(self) -> str:
        return self.name


_START, _END = attrgetter("start"), attrgetter("end")


class Blocks:
    def __init__(self, allocation_name: str) -> None:
        self._prefix = allocation_name
        self._made = 0
        self._in_order: list[Block] = []

    def add(self, start: int, end: int, made_by: Call) -> None:
        """It takes the place of any that it overlaps, whose free must have gone unseen."""
        blocks = self._in_order
        replaced = slice(
            bisect_right(blocks, start, key=_END), bisect_left(blocks, end, key=_START)
        )
        blocks[replaced] = [Block(f"{self._prefix}.block[{self._made}]", start, end, made_by)]
        self._made += 1

    def remove(self, block: Block) -> None:
        del self._in_order[bisect_left(self._in_order, block.start, key=_START)]

    def at(self, offset: int) -> Block | None:
        position = bisect_right(self._in_order, offset, key=_START)
        if position and offset < (block := self._in_order[position - 1]).end:
            return block
        return None
