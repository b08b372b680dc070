"""Happens-before: the order that the device guarantees, whatever the timing of one run.

Each command points at the commands that it is ordered after. When a host wait succeeds, all that
it reaches becomes *seen* and drops its links, so the graph holds only work in flight.

The host counts as one observer. A native program's own locks are invisible, so what one of its
threads has seen must be taken as known to all.

Queries use vector clocks. A clock with an entry for each unordered command would make a wide
out-of-order list quadratic, so only *chains* have entries, and a stream has two. Work that is on
neither chain is a *leaf*, which remembers where each chain first came to follow it.
"""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, Generic, TypeVar

N = TypeVar("N", bound="Node")

_NEVER = 2**62
_SMALL_CLOCK = 8


class Chain:
    """Nodes of which each follows the one before."""

    __slots__ = ("seen_at", "seen_rank")

    def __init__(self) -> None:
        self.seen_rank = self.seen_at = 0


_NO_CLOCK: dict[Chain, int] = {}


class Node:
    """A point in the device's work, or a step of the host."""

    __slots__ = (
        "after",
        "chain",
        "clock",
        "epoch",
        "issued_at",
        "joins",
        "listed_in",
        "rank",
        "seen",
        "seen_at",
        "serial",
    )

    def __init__(self, after: list["Node"], step: int, chain: Chain | None = None) -> None:
        self.after = after
        self.chain = chain
        self.clock = _NO_CLOCK
        self.issued_at = step
        self.epoch = step
        """The last step of the host that it follows."""
        self.joins: dict[Chain, int] | None = None
        self.listed_in: Sequence[Unseen[Any]] = ()
        """Lists that may never be added to again, and so must be told when it is seen."""
        self.rank = 0
        """Counts up as nodes are placed, which is once all that they follow is known."""
        self.seen = False
        self.seen_at = _NEVER
        self.serial = 0
        """Counts up as nodes are passed, so nothing is ordered after a later one. 0 until then."""

    def follows(self, earlier: "Node") -> bool:
        """Whether this placed node is ordered after `earlier`, by the device or through the host.

        A command is placed by the time that `hooks.ending` names it.
        """
        if earlier.seen_at <= self.epoch:
            return True
        if not 0 < earlier.rank < self.rank or (self.serial and not earlier.serial):
            return False
        clock = self.clock
        if earlier.chain is not None:
            return clock.get(earlier.chain, 0) >= earlier.rank
        joins = earlier.joins
        return joins is not None and any(clock.get(c, 0) >= rank for c, rank in joins.items())

    def first_not_followed(self, earlier: Collection[N]) -> N | None:
        """Return the first of those nodes that this one is not ordered after."""
        return next((node for node in earlier if not self.follows(node)), None)

    def follows_past_of(self, other: "Node") -> bool:
        """Whether this node is sure to follow all that `other` follows."""
        clock = self.clock
        return self.follows(other) or (
            not other.seen
            and self.epoch >= other.epoch
            and all(clock.get(chain, 0) >= rank for chain, rank in other.clock.items())
        )


class Order:
    """Places nodes, and counts the host's steps: each submission, access and successful wait."""

    def __init__(self) -> None:
        self.step = 0
        self._rank = 0
        self._unplaced: deque[Node] = deque()

    @property
    def horizon(self) -> int:
        """Every node that has yet to be placed follows what the host had seen by this step."""
        return self._unplaced[0].issued_at if self._unplaced else self.step

    def postpone(self, node: Node) -> None:
        """Note that what `node` follows will be known only when it is about to run."""
        self._unplaced.append(node)

    def place(self, node: Node, after: Sequence[Node]) -> None:
        """Order `node` after those placed nodes. A leaf has at most one, which is on a chain."""
        self._rank = node.rank = rank = self._rank + 1
        unplaced = self._unplaced
        while unplaced and unplaced[0].rank:
            unplaced.popleft()
        chain = node.chain
        if chain is None:
            if after:
                node.clock, node.epoch = after[0].clock, max(node.epoch, after[0].epoch)
            return
        clock: dict[Chain, int] = {}
        merged = _NO_CLOCK
        for earlier in after:
            if earlier.epoch > node.epoch:
                node.epoch = earlier.epoch
            if earlier.chain is None:
                earlier.joins = earlier.joins or {}
                earlier.joins.setdefault(chain, rank)
            if not clock:
                merged = earlier.clock
                clock = merged.copy()
            elif earlier.clock is not merged:
                merged = earlier.clock
                for other, reached in merged.items():
                    if other not in clock or clock[other] < reached:
                        clock[other] = reached
        if len(after) > 1 and len(clock) > _SMALL_CLOCK:
            # The epoch speaks for these. Without this, a clock would keep every dead list.
            epoch = node.epoch
            clock = {c: r for c, r in clock.items() if r > c.seen_rank or c.seen_at > epoch}
        clock[chain] = rank
        node.clock = clock

    def see(self, node: Node) -> int:
        """Order `node`, and all that it follows, before the host. Return how many were new."""
        self.step = step = self.step + 1
        count = 0
        pending = [node]
        while pending:
            node = pending.pop()
            if not node.seen:
                node.seen = True
                node.seen_at = step
                chain = node.chain
                if chain is not None and node.rank > chain.seen_rank:
                    chain.seen_rank, chain.seen_at = node.rank, step
                count += 1
                pending += node.after
                node.after = []
                if node.listed_in:
                    for unseen in node.listed_in:
                        unseen.note_seen()
                    node.listed_in = ()
                if not self._unplaced:
                    # All that is placed from now on follows it through the host.
                    node.clock = _NO_CLOCK
        return count


class Unseen(Generic[N]):
    """Nodes in order of arrival. Seen ones drop out, in amortized constant time."""

    __slots__ = ("_limit", "_nodes", "_noted")

    def __init__(self, nodes: Iterable[N] = ()) -> None:
        self._nodes = list(nodes)
        self._limit = 8
        self._noted = 0

    def add(self, node: N) -> None:
        self._nodes.append(node)
        if len(self._nodes) > self._limit:
            self._limit = 2 * len(self.prune()) + 8

    def note_seen(self) -> None:
        self._noted += 1
        if 2 * self._noted >= len(self._nodes):
            self._noted = 0
            self.prune()

    def prune(self) -> list[N]:
        """Return the nodes that are still unseen."""
        nodes = self._nodes = [node for node in self._nodes if not node.seen]
        return nodes

    def first(self) -> N | None:
        for node in self._nodes:
            if not node.seen:
                return self.prune()[0]
        self._nodes = []
        return None

    def __reversed__(self) -> Iterator[N]:
        return (node for node in reversed(self._nodes) if not node.seen)
