"""Happens-before: the order that the device guarantees, whatever the timing of one run.

Each command points at the commands that it is ordered after. When a host wait succeeds, all that
it reaches becomes *seen* and drops its links, so the graph holds only work in flight.

The host counts as one observer. A native program's own locks are invisible, so what one of its
threads has seen must be taken as known to all.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import Generic, Protocol, TypeVar

E = TypeVar("E", bound="Node")


class Node:
    """A point in the device's work."""

    __slots__ = ("after", "seen", "serial")

    def __init__(self, after: list["Node"]) -> None:
        self.after = after
        self.seen = False
        self.serial = 0
        """Counts up as nodes are passed, so nothing is ordered after a later one. 0 until then."""

    def follows(self, earlier: "Node") -> bool:
        """Whether the device orders this node after one that the host has not seen."""
        return self.first_not_followed((earlier,)) is None

    def first_not_followed(self, earlier: Collection[E]) -> E | None:
        """Return the first of those unseen nodes that this one is not ordered after."""
        missing: set[Node] = {node for node in earlier if node.serial}
        oldest = min((node.serial for node in missing), default=0)
        pending = list(self.after)
        visited = set()
        while pending and missing:
            node = pending.pop()
            missing.discard(node)
            if node.serial > oldest and node not in visited:
                visited.add(node)
                pending += node.after
        return next((node for node in earlier if node in missing or not node.serial), None)


def see(node: Node) -> int:
    """Order `node`, and all that it follows, before the host. Return how many were new."""
    count = 0
    pending = [node]
    while pending:
        node = pending.pop()
        if not node.seen:
            node.seen = True
            count += 1
            pending += node.after
            node.after = []
    return count


class _Seeable(Protocol):
    @property
    def seen(self) -> bool: ...


N = TypeVar("N", bound=_Seeable)


class Unseen(Generic[N]):
    """Nodes in order of arrival. Seen ones drop out, in amortized constant time."""

    __slots__ = ("_limit", "_nodes")

    def __init__(self, nodes: Iterable[N] = ()) -> None:
        self._nodes = list(nodes)
        self._limit = 8

    def add(self, node: N) -> None:
        self._nodes.append(node)
        if len(self._nodes) > self._limit:
            self._limit = 2 * len(self.prune()) + 8

    def prune(self) -> list[N]:
        """Return the nodes that are still unseen."""
        nodes = self._nodes = [node for node in self._nodes if not node.seen]
        return nodes

    def first(self) -> N | None:
        nodes = self._nodes and self.prune()
        return nodes[0] if nodes else None

    def __reversed__(self) -> Iterator[N]:
        return (node for node in reversed(self._nodes) if not node.seen)
