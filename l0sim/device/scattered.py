"""The uses of one allocation that are masks, and so cannot be told apart by their ranges.

To compare two masks costs as much as they are long. So uses that follow each other lie in one pile,
which a later one can pass over whole: because it follows the last, or misses all their bytes.
"""

from collections.abc import Iterator
from typing import NamedTuple

from l0sim.device.masks import Mask
from l0sim.device.memory import Access
from l0sim.device.ordering import Node

_MAX_PILES = 6


class Use(NamedTuple):
    node: Node
    access: Access


class _Pile:
    def __init__(self, last: Node | None) -> None:
        self.last = last
        """It follows all the others. None in the pile for what fits no other."""
        self.uses: dict[object, Use] = {}
        self._union: Access | None = None
        self._not_in_union: list[Access] = []

    def add(self, use: Use) -> None:
        node, access = use
        place = access.pointer.offset, access.size, access.mask, None if self.last else node
        if self.uses.pop(place, None) is None:
            self._not_in_union.append(access)
        self.uses[place] = use
        self.last = self.last and node

    def rivals(self, node: Node, access: Access) -> Iterator[Use]:
        if self.last and node.is_safe_after(self.last):
            return
        if len(self.uses) > 1 and not access.overlaps(self._all_bytes()):
            return
        for use in reversed(self.uses.values()):
            if not node.is_safe_after(use.node):
                if access.overlaps(use.access):
                    yield use
            elif self.last:
                return

    def forget(self, horizon: int) -> None:
        kept = {place: use for place, use in self.uses.items() if use.node.known_at > horizon}
        if len(kept) < len(self.uses):
            self.uses, self._union = kept, None
            self._not_in_union = [use.access for use in kept.values()]

    def _all_bytes(self) -> Access:
        if self._union is None or self._not_in_union:
            parts = [*filter(None, [self._union]), *self._not_in_union]
            first, end = min(parts, key=_start), max(part.end for part in parts)
            placed = [(_start(p) - _start(first), p.size, p.mask) for p in parts if p.mask]
            self._union = first._replace(size=end - _start(first), mask=Mask.union(placed))
            self._not_in_union = []
        return self._union


class Scattered:
    """Those of one kind: reads or writes, atomic or not."""

    def __init__(self) -> None:
        self._piles: list[_Pile] = []

    def add(self, use: Use) -> None:
        piles, node = self._piles, use.node
        pile = next((each for each in piles if each.last and node.is_safe_after(each.last)), None)
        if pile is None and len(piles) >= _MAX_PILES:
            pile = next((each for each in piles if each.last is None), None)
        if pile is None:
            piles.append(pile := _Pile(node if len(piles) < _MAX_PILES else None))
        pile.add(use)

    def rivals(self, node: Node, access: Access) -> Iterator[Use]:
        for pile in self._piles:
            yield from pile.rivals(node, access)

    def forget(self, horizon: int) -> list[Use]:
        """Drop what the program knew to be over by that step. Return what is left."""
        for pile in self._piles:
            pile.forget(horizon)
        self._piles = [pile for pile in self._piles if pile.uses]
        return [use for pile in self._piles for use in pile.uses.values()]


def _start(access: Access) -> int:
    return access.pointer.offset
