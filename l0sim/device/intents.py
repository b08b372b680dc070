"""The order that the program asked a layer above the driver for.

The device's order is often stronger: an adapter deals unrelated commands onto one in-order list,
or polls events to reuse them. It is weaker where the adapter has a bug. Two accesses are safe only
if both orders hold, and which of them fails says whose fault a race is.

Any command may follow any others, so clocks could grow with the square of the work in flight.
Queries search the links instead. They are asked only of accesses that the device does order, and
in a sound program the answer is then close by.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import Any, Protocol

from l0sim.core.calls import Call

NEVER = 2**62
_SPARE = 4
_FEW_LINKS = 16
_FIRST_CREDIT = 200_000
_CREDIT_FOR_EACH = 200
_MAX_NOTES = 64


class _Run(Protocol):
    """What is needed of a `Node`. That and the next two lie above this file."""

    seen: bool
    seen_at: int

    @property
    def asked_at(self) -> int: ...


class _Op(Protocol):
    intent: "Intent | None"

    @property
    def latest(self) -> _Run | None: ...


class _Order(Protocol):
    step: int
    on_unasked_wait: Callable[[], None]

    @property
    def unplaced(self) -> Sequence[_Run]: ...


class Intent:
    """What the program asked of one command.

    Its maker sets the fields one by one: an `__init__` would slow down every command.
    """

    among: "Intents"
    call: Call
    queue: object
    in_order: bool
    """Whether its queue is."""
    covers_queue: bool
    """Whether it follows all that its queue had when it began."""
    began_at: int
    """The host's step."""
    began_turn: int
    """How many commands had returned when it began."""
    turn: int = NEVER
    """The same when it returned itself."""
    links: Sequence["Intent"] = ()
    """Those that it follows directly."""
    implied: tuple[Call, str] | None = None
    """The call of a link that the program did not have to ask for, and why."""
    ops: Sequence[_Op] = ()
    """Its work, until the host has seen that end."""
    is_batched: bool = False
    """Whether its work may reach the device only in a later call."""
    has_buffers: bool = False
    declares_reads: bool = False
    """Whether it has some, and all of them whole."""
    declares_writes: bool = False
    """Whether it is known to have said that it may write each of those."""
    due: tuple[int, Call] | None = None
    """The step at which the program was first told that it is over, and by which call."""
    known_from: int = NEVER
    """That step, or an earlier one from which the program may know it in a way that we miss."""

    # What searches have found.
    _follower: int = 0
    """The turn of one that has it among its links."""
    _reaches: set[int] | None = None
    """The turns of some that it follows."""
    _covers: dict[object, int] | None = None
    """For some queues, the turn up to which it follows all of their commands."""

    @property
    def is_known(self) -> bool:
        return self.known_from != NEVER

    def follows(self, earlier: "Intent") -> bool:
        """Whether the program ordered two that the device orders. In doubt, it did."""
        among = self.among
        if earlier.known_from <= max(self.began_at, among.forgotten_until):
            return True
        # Of two threads' calls that overlap, such a queue takes one first.
        if self.in_order and self.queue is earlier.queue:
            return True
        if earlier.turn > self.began_turn and not self.implied:
            return False
        visited, pending = {self}, deque([self])
        while pending:
            found = pending.popleft()
            if self._learns_from(found, earlier):
                return True
            among.credit -= len(found.links)
            if among.credit < 0:
                return among.give_up()
            for link in found.links:
                link._follower = found.turn if found.turn != NEVER else link._follower
                if link.turn > earlier.turn and link not in visited:
                    visited.add(link)
                    pending.append(link)
            if earlier in found.links:
                self._note(earlier.turn, found.turn)
                return True
        return False

    def follows_past_of(self, other: "Intent") -> bool:
        """Whether it is sure to follow all that `other` follows."""
        links = other.links
        is_a_sibling = max(len(links), len(self.links)) <= _FEW_LINKS and set(links) <= set(
            self.links
        )
        return (is_a_sibling and self.began_at >= other.began_at) or self.follows(other)

    def chain_from(self, earlier: "Intent") -> list["Intent"]:
        """Return the shortest chain of links that leads from `earlier` to it, if there is one."""
        leads_to: dict[Intent, Intent | None] = {self: None}
        pending = deque([self])
        while pending and earlier not in leads_to:
            found = pending.popleft()
            for link in found.links:
                if link not in leads_to and link.turn >= earlier.turn:
                    leads_to[link] = found
                    pending.append(link)
        chain, step = [], earlier if earlier in leads_to else None
        while step is not None:
            chain.append(step)
            step = leads_to[step]
        return chain

    def _learns_from(self, found: "Intent", earlier: "Intent") -> bool:
        """Whether `found`, which it follows, is known to follow `earlier`. If so, note that."""
        queue = earlier.queue
        covered = found._covers.get(queue, 0) if found._covers else 0
        if found.covers_queue and found.queue is queue:
            covered = found.began_turn
        if covered >= earlier.turn:
            self._covers = self._covers or {}
            self._covers[queue] = covered
            return True
        known = found._reaches or ()
        if found.turn == earlier._follower or earlier.turn in known or earlier._follower in known:
            self._note(
                earlier.turn, earlier._follower if earlier._follower in known else found.turn
            )
            return True
        return False

    def _note(self, *turns: int) -> None:
        if self._reaches is None or len(self._reaches) > _MAX_NOTES:
            self._reaches = set()
        self._reaches.update(turns)


class Intents:
    """Those of a machine, for as long as a race may have to be judged by them."""

    def __init__(self, order: _Order, miss: Callable[[str], None]) -> None:
        self.live: dict[Call, Intent] = {}
        """In the order in which their calls began."""
        self.limit = _SPARE
        """With more than this it is time to `sweep`, which keeps sweeps linear."""
        self.held_back: dict[Any, None] = {}
        """The ops that are batched, and have yet to be submitted."""
        self.bind = True
        """Whether new ones tell all that the program can know. Else the device's order will do."""
        self.on_known: list[Callable[[], None]] = []
        """Called when `Node.known_at` may have come for some that the host had seen before."""
        self.forgotten_until = 0
        """What was known by this step may have lost its place among the links."""
        self.credit = _FIRST_CREDIT
        """How many more links may be searched, which keeps searches linear."""
        self._order = order
        self._miss = miss
        self._left = self._loosened_at = 0
        order.on_unasked_wait = self.loosen

    @property
    def horizon(self) -> int:
        """A step before which the program asked for nothing that has yet to tell its accesses."""
        unplaced, steps = self._order.unplaced, [self._order.step]
        if unplaced:
            steps.append(unplaced[0].asked_at)
        if self.held_back and (intent := next(iter(self.held_back)).intent):
            steps.append(intent.began_at)
        return min(steps)

    def tell(self, pending: list[Intent], call: Call) -> None:
        """Note that `call` has told the program that those, and all that they follow, are over."""
        order = self._order
        # A wait that waited for nothing must still part what came before it from what comes after.
        order.step = step = order.step + 1
        due, nothing_is_untold = (step, call), not (order.unplaced or self.held_back)
        if nothing_is_untold:
            self.forgotten_until = step
        while pending:
            intent = pending.pop()
            if intent.due is None:
                intent.due = due
                if step < intent.known_from:
                    intent.known_from = step
                pending += intent.links
                if nothing_is_untold:
                    # Not left to a sweep, as its work may be all that holds a large, freed block.
                    intent.links = ()
                    for op in intent.ops:
                        if op.latest is None or not op.latest.seen:
                            break
                    else:
                        intent.ops = ()
                        self.live.pop(intent.call, None)
        for listener in self.on_known:
            listener()

    def loosen(self, intents: Iterable[Intent] | None = None) -> None:
        """From now on, judge those and all that they follow, or else all, by the device's order."""
        if intents is None:
            since, self._loosened_at = self._loosened_at, self._order.step
            intents = takewhile(lambda each: each.began_at >= since, reversed(self.live.values()))
        pending = list(intents)
        while pending:
            intent = pending.pop()
            if not intent.is_known:
                intent.known_from = self._order.step
                pending += intent.links
        for listener in self.on_known:
            listener()

    def unbind(self, why: str) -> None:
        """Go by the device's order for the rest of the run."""
        if self.bind:
            self.bind = False
            self.loosen()
            self._miss(f"races that the adapter happens to order, once {why}")

    def give_up(self) -> bool:
        self._miss("some races that the adapter happens to order, among much work with no wait")
        self.credit = 0
        return True

    def sweep(self) -> None:
        """Forget those that can be neither a side of a race nor a link between two sides."""
        live, horizon = self.live, self.horizon
        self.forgotten_until = max(self.forgotten_until, horizon)
        self.credit += _CREDIT_FOR_EACH * max(len(live) - self._left, 0)
        for call, intent in list(live.items()):
            if intent.turn == NEVER:
                continue
            if intent.due and intent.due[0] <= horizon:
                intent.links = ()
            elif intent.links:
                intent.links = [link for link in intent.links if link.call in live]
            if all(op.latest and op.latest.seen_at <= horizon for op in intent.ops):
                intent.ops = ()
                if not intent.links and intent.known_from <= horizon:
                    del live[call]
        self._left = len(live)
        self.limit = 2 * len(live) + _SPARE
