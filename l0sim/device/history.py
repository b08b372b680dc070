"""The accesses to one allocation that a later one could still race with.

Accesses must arrive in an order that agrees with happens-before. A plain write then stands in for
all that it covers and follows, and an access for the one before it in the same area.
"""

from collections.abc import Sequence

from l0sim.device.index import Index
from l0sim.device.memory import Access
from l0sim.device.ordering import Node
from l0sim.device.scattered import Use as Use

_FEW = 16

_Shape = tuple[object, ...]
"""An access, less its allocation and its origin."""


class History:
    """It has three forms, each for when the one before will not do."""

    __slots__ = ("_index", "_last", "_line", "_only")

    def __init__(self) -> None:
        self._only: tuple[Node, Access] | None = None
        """A program that waits for each command never needs more than this."""
        self._line: dict[_Shape, Use] = {}
        """The latest use of each of a few areas, while `_last` is or follows all their nodes."""
        self._last: Node | None = None
        self._index: Index | None = None

    def record(self, node: Node, access: Access, horizon: int) -> Sequence[Use]:
        """Record this use, and return the first few earlier ones that it races with.

        What the program knew to be over by the step `horizon` precedes this use and all to come.
        """
        if self._index is None:
            only = self._only
            # `known_at`, inlined.
            if self._last is None and (
                only is None
                or (
                    only[0].seen_at <= horizon
                    and not ((intent := only[0].intent) and intent.known_from > horizon)
                )
            ):
                self._only = node, access
                return ()
            if only is not None:
                self._only, self._last, self._line = None, only[0], {_shape(only[1]): Use(*only)}
            if self._lengthens_the_line(node, access, horizon):
                return ()
            self._index = Index()
            for use in self._line.values():
                self._index.add(use)
            self._line, self._last = {}, None
        rivals = self._index.add(Use(node, access))
        if self._index.credit < 0 and len(kept := self._index.forget(horizon)) < _FEW // 2:
            line = {_shape(use.access): use for use in kept}
            if len(line) == len(kept) and all(node.is_safe_after(use.node) for use in kept):
                self._index, self._line, self._last = None, line, node
        return rivals

    def _lengthens_the_line(self, node: Node, access: Access, horizon: int) -> bool:
        last = self._last
        assert last is not None
        if last is not node and not node.is_safe_after(last):
            return False
        self._line.pop(shape := _shape(access), None)
        if len(self._line) >= _FEW:
            kept = {key: use for key, use in self._line.items() if use.node.known_at > horizon}
            if len(kept) > _FEW // 2:
                return False
            self._line = kept
        self._line[shape], self._last = Use(node, access), node
        return True


def _shape(access: Access) -> _Shape:
    return access[0].offset, *access[1:7]
