"""Happens-before: the order that the device guarantees, whatever the timing of one run.

Each command points at the commands that it is ordered after. When a host wait succeeds, all that
it reaches becomes *seen* and drops its links, so the graph holds only work in flight.

The host counts as one observer. A native program's own locks are invisible, so what one of its
threads has seen must be taken as known to all.

Queries use vector clocks. A clock with an entry for each unordered command would make a wide
out-of-order list quadratic, so only *chains* have entries, and a stream has two. Work that is on
neither chain is a *leaf*, which remembers where each chain first came to follow it.
"""

from collections import OrderedDict, deque
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from attrs import define, field

from l0sim.device.clocks import LARGE, Clock, Layers, Ranks, beyond, extended, unseen_in
from l0sim.device.clocks import Chain as Chain
from l0sim.device.intents import NEVER, Intent

N = TypeVar("N", bound="Node")

_SMALL_CLOCK = 8
_NO_CLOCK: Ranks = {}


@define(eq=False, repr=False)
class Node:
    """A point in the device's work, or a step of the host."""

    after: list["Node"]
    chain: Chain | None
    issued_at: int
    epoch: int
    """The last step of the host that it follows. At first, that is `issued_at`."""
    clock: Clock = field(init=False, default=_NO_CLOCK)
    joins: Ranks | None = field(init=False, default=None)
    listed_in: "list[Unseen[Any]]" = field(init=False, factory=list)
    rank: int = field(init=False, default=0)
    """Counts up as nodes are placed, which is once all that they follow is known."""
    seen: bool = field(init=False, default=False)
    seen_at: int = field(init=False, default=NEVER)
    serial: int = field(init=False, default=0)
    """Counts up as nodes are passed, so nothing is ordered after a later one. 0 until then."""
    intent: Intent | None = field(init=False, default=None)
    """Set by the time that a history has it, if the program asked a layer above for it."""

    @property
    def asked(self) -> Intent | None:
        return self.intent

    @property
    def asked_at(self) -> int:
        """The step at which the program asked for it. A batch reaches the device later."""
        intent = self.asked
        return intent.began_at if intent and intent.is_batched else self.issued_at

    @property
    def known_at(self) -> int:
        """The step from which both the device's order and the program's put it before the host."""
        intent = self.asked
        return max(self.seen_at, intent.known_from) if intent else self.seen_at

    @property
    def is_known(self) -> bool:
        """Whether the program itself has waited for it, and not just its adapter."""
        return self.known_at != NEVER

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
        # Where very many follow it, the latest are the likeliest to be asked about.
        for chain, rank in reversed(earlier.joins.items()) if earlier.joins else ():
            if clock.get(chain, 0) >= rank:
                return True
        return False

    def is_or_follows(self, other: "Node") -> bool:
        return other is self or self.follows(other)

    def is_safe_after(self, other: "Node") -> bool:
        """Whether it is `other`, or follows that both on the device and as the program asked."""
        if other is self:
            return True
        if not self.follows(other):
            return False
        ours, theirs = self.intent, other.intent
        # Only a step of the host has no rank.
        if ours is None:
            return theirs is None or bool(self.rank) or theirs.known_from <= self.issued_at
        if theirs is None:
            return bool(other.rank) or not ours.known_from or other.issued_at <= self.asked_at
        return self.follows_within_call(other) if ours is theirs else ours.follows(theirs)

    def is_safe_after_past_of(self, other: "Node") -> bool:
        """Whether it is sure to be safe after all that `other` is."""
        ours, theirs = self.intent, other.intent
        if ours is None or theirs is None or ours is theirs:
            is_moot = ours is theirs and (ours is None or self is other)
            return self.follows_past_of(other) if is_moot else self.is_safe_after(other)
        return self.follows_past_of(other) and ours.follows_past_of(theirs)

    def follows_within_call(self, other: "Node") -> bool:
        """Whether the program asked for it to follow other work of the same call."""
        return True

    def follows_past_of(self, other: "Node") -> bool:
        """Whether this node is sure to follow all that `other` follows."""
        return self.follows(other) or (
            not other.seen
            and self.epoch >= other.epoch
            and not any(beyond(other.clock, self.clock))
        )


class Order:
    """Places nodes, and counts the host's steps: each submission, access and successful wait."""

    def __init__(self) -> None:
        self.step = 0
        self.unseen = 0
        """How many submitted nodes are not yet ordered before the host."""
        self.unplaced: deque[Node] = deque()
        """From the oldest node whose place will be known only when it is about to run."""
        self.on_unasked_wait: Callable[[], None] = lambda: None
        """The program may have learnt that work is over, but not from a layer above the driver."""
        self._rank = 0

    def advance(self) -> int:
        """Return the number of a new step of the host."""
        self.step += 1
        return self.step

    def place(self, node: Node, after: Sequence[Node]) -> None:
        """Order `node` after those placed nodes. A leaf has at most one, which is on a chain."""
        self._rank = node.rank = rank = self._rank + 1
        unplaced = self.unplaced
        while unplaced and unplaced[0].rank:
            unplaced.popleft()
        chain = node.chain
        if chain is None:
            if after:
                node.clock, node.epoch = after[0].clock, max(node.epoch, after[0].epoch)
            return
        base: Clock = _NO_CLOCK
        for earlier in after:
            if earlier.epoch > node.epoch:
                node.epoch = earlier.epoch
            if earlier.chain is None:
                earlier.joins = earlier.joins or {}
                earlier.joins.setdefault(chain, rank)
            if len(earlier.clock) >= len(base):
                base = earlier.clock
        if isinstance(base, Layers) or len(base) > LARGE:
            news = [(chain, rank)]
            for earlier in after:
                if earlier.chain is None or base.get(earlier.chain, 0) < earlier.rank:
                    news += beyond(earlier.clock, base)
            node.clock = extended(base, news, node.epoch)
            return
        clock, merged = base.copy(), base
        for earlier in after:
            if earlier.clock is not merged:
                merged = earlier.clock  # type: ignore[assignment]  # None is larger than `base`.
                for other, reached in merged.items():
                    if other not in clock or clock[other] < reached:
                        clock[other] = reached
        if len(after) > 1 and len(clock) > _SMALL_CLOCK:
            clock = unseen_in(clock, node.epoch)
        clock[chain] = rank
        node.clock = clock

    def see(self, node: Node | None) -> None:
        """Note that a host wait has ordered `node`, and all that it follows, before the host."""
        if node is None or node.seen:
            return
        self.step = step = self.step + 1
        pending = [node]
        while pending:
            node = pending.pop()
            if not node.seen:
                node.seen = True
                node.seen_at = step
                chain = node.chain
                if chain is not None and node.rank > chain.seen_rank:
                    chain.seen_rank, chain.seen_at = node.rank, step
                self.unseen -= 1
                pending += node.after
                node.after = []
                while node.listed_in:
                    node.listed_in.pop().pop(node, None)
                if not self.unplaced:
                    # All that is placed from now on follows it through the host.
                    node.clock = _NO_CLOCK


class Unseen(OrderedDict[N, None]):
    """A set of nodes in order of arrival, which each leaves when the host sees it.

    A plain dict that has been emptied would take as long to go through as when it was full.
    """

    __slots__ = ()

    def add(self, *nodes: N) -> None:
        for node in nodes:
            if node not in self:
                self[node] = None
                node.listed_in.append(self)
