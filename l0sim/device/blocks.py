"""The blocks that a program was handed out of one allocation of the driver's, over time.

Time is the host's step in the order. A kernel tells its accesses only when it runs, so a block is
remembered for a while after its bytes have gone to another.
"""

from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from attrs import define

from l0sim.core.calls import Call
from l0sim.core.findings import Blame
from l0sim.device.ordering import Node

if TYPE_CHECKING:
    from l0sim.device.commands import Command
    from l0sim.device.memory import Access

NOW = 2**62
_EARLIER_OWNERS = 4
"""How many are kept beyond the horizon, for commands that an adapter holds back in a batch."""
_MADE_AT = attrgetter("made_at")


class Free(NamedTuple):
    """The end of a block's or an allocation's life."""

    call: Call | None
    """None if it went unseen, and shows only in that the bytes were handed out again."""
    step: int
    follows: Callable[["Command"], bool] | None = None
    """Whether it is sure to follow a command that the host had not seen end."""
    blame: Blame = "program"
    """Whose duty it was that the memory be idle."""


@define(eq=False, repr=False)
class Block:
    name: str
    start: int
    end: int
    made_by: Call
    made_at: int = 0
    is_whole: bool = False
    """Whether it is all of its allocation, whose name it then has."""
    free: Free | None = None
    users: "dict[Command, Access] | None" = None
    """The commands that touch it, until the host has seen them end."""

    def __repr__(self) -> str:
        return self.name

    def is_live(self, step: int = NOW) -> bool:
        return self.free is None or step < self.free.step


class Misuse(NamedTuple):
    """Bytes that a command or the host had no right to, which has been reported."""

    start: int
    end: int
    since: int = 0
    """The step up to which it did have that right."""


class Blocks:
    __slots__ = ("_longest", "_made", "_misuses", "_name", "_owners", "_size", "_starts")

    def __init__(self, allocation_name: str, size: int) -> None:
        self._name, self._size = allocation_name, size
        self._made = self._longest = 0
        self._starts: list[int] = []
        self._owners: dict[int, deque[Block] | list[Block]] = {}
        """By start, oldest first. A slab has fixed places, so their number is bounded."""
        self._misuses: WeakKeyDictionary[Node, list[Misuse]] | None = None

    def add(self, start: int, end: int, made_by: Call, step: int = 0, horizon: int = NOW) -> Block:
        """Add one at `step`. No question will come about a step before `horizon`."""
        starts = self._starts
        inside = starts[bisect_left(starts, start) : bisect_left(starts, end)]
        for other in (self.at(start), *(self._owners[each][-1] for each in inside)):
            if other is not None and other.free is None:
                other.free = Free(None, step, lambda _: True)
        is_whole = end - start >= self._size
        name = self._name if is_whole else f"{self._name}.block[{self._made}]"
        block = Block(name, start, end, made_by, step, is_whole)
        self._made += not is_whole
        self._longest = max(self._longest, end - start)
        owners = self._owners.get(start)
        if owners is None:
            insort(starts, start)
            self._owners[start] = [block]
            return block
        if isinstance(owners, list):
            # A deque is large, and most places have one owner.
            owners = self._owners[start] = deque(owners)
        owners.append(block)
        while len(owners) > _EARLIER_OWNERS + 1 and owners[_EARLIER_OWNERS + 1].made_at <= horizon:
            owners.popleft()
        return block

    def at(self, offset: int, step: int = NOW) -> Block | None:
        """Return the block that held that byte at `step`, or else the last to have held it."""
        starts, last = self._starts, None
        for position in range(bisect_right(starts, offset) - 1, -1, -1):
            if starts[position] + self._longest <= offset:
                break
            owners = self._owners[starts[position]]
            block = owners[-1]
            if block.made_at > step:
                if not (known := bisect_right(owners, step, key=_MADE_AT)):
                    continue
                block = owners[known - 1]
            if block.free is None or step < block.free.step:
                return block if offset < block.end else last
            if (
                offset < block.end
                and block.free.call
                and not (last and last.made_at > block.made_at)
            ):
                last = block
        return last

    def boundary_after(self, offset: int, block: Block | None, step: int) -> int | None:
        """Return where `at`, which gave `block` for `offset`, may next give another."""
        if block is not None and block.is_live(step):
            return block.end
        position = bisect_right(self._starts, offset)
        ends = [*self._starts[position : position + 1], *([block.end] if block else [])]
        return min(ends, default=None)

    def nearest(self, offset: int, step: int) -> Block | None:
        """Return the closer of the blocks on either side of a byte that lies in none."""
        position = bisect_right(self._starts, offset)
        starts = self._starts[max(position - 1, 0) : position + 1]
        around = filter(None, (self.at(start, step) for start in starts))
        return min(around, key=lambda b: max(b.start - offset, offset - b.end), default=None)

    def note_misuse(self, node: Node, misuse: Misuse) -> None:
        if self._misuses is None:
            self._misuses = WeakKeyDictionary()
        self._misuses.setdefault(node, []).append(misuse)

    def was_misused_by(self, node: Node) -> bool:
        return self._misuses is not None and node in self._misuses

    def explain_race(self, first: Node, second: Node, offset: int) -> bool:
        """Whether two meet at that byte only through a misuse that has its own finding."""
        return self._misuses is not None and any(
            misuse.start <= offset < misuse.end and other.issued_at >= misuse.since
            for node, other in ((first, second), (second, first))
            for misuse in self._misuses.get(node, ())
        )
