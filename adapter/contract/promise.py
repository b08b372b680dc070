"""What UR promises of one command."""

from collections import deque
from collections.abc import Iterable, Sequence

from attrs import define, field

from adapter.api.handles import Queue
from l0sim import Call, Command, Intent, Op


@define(eq=False)
class Promise:
    """The driver work appended during a UR call, and the promises that UR says come first."""

    call: Call
    queue: Queue
    began_ns: int
    turn: int
    """How many commands had returned when it began, and then when it returned itself."""
    after: Sequence["Promise"]
    follows_queue: bool
    """Whether it follows every command that its queue had when it began."""
    intent: Intent
    """Unlike `after`, its links stay once the device is known to keep them."""
    barrier: "Promise | None" = None
    """The latest barrier of its out-of-order queue."""
    ops: list[Op] = field(factory=list)
    controls: list[Op] = field(factory=list)
    """The barriers, waits and signals that were appended with the work."""
    signal: Op | None = None
    """The op whose end its event reports."""
    borrowed_from: Call | None = None
    """The earlier command that had the same event."""
    captured: bool = False
    settled: bool = False
    """The host has been judged against it, so it needs no earlier promise any more."""
    witnesses: dict[object, Command] | None = None
    """Commands that are known to follow all of it."""

    @property
    def is_over(self) -> bool:
        is_known = not self.after and self.intent.is_known
        return self.settled or (is_known and all(op.ordered_before_host for op in self.ops))


class Watched(dict[Op, Promise]):
    """Ops that have something to follow, until they end, and the markers that tell them what."""

    def __init__(self) -> None:
        self._markers: deque[tuple[int, Promise]] = deque()

    def keep_links_of(self, marker: Promise) -> None:
        """The host has waited for it, but the ops that are here were submitted before that."""
        markers, oldest_ns = self._markers, next(iter(self.values())).began_ns
        while markers and markers[0][0] < oldest_ns:
            _, done = markers.popleft()
            done.after, done.barrier, done.witnesses = (), None, None
        markers.append((next(reversed(self.values())).began_ns, marker))


def settle(promises: Iterable[Promise], told_by: Call, watched: Watched) -> Op | None:
    """Judge the host against those, and all that they follow, for the last time.

    Return the first work among them that the host is not ordered after.
    """
    broken: Op | None = None
    pending, intents = list(promises), []
    for promise in pending:
        intents.append(promise.intent)  # A comprehension would be a call.
    if intents:
        intents[0].among.tell(intents, told_by)
    while pending:
        promise = pending.pop()
        if not promise.settled:
            for op in promise.ops:
                # `ordered_before_host`, inlined.
                if broken is None and not ((run := op.latest) and run.seen and run.ended):
                    broken = op
            pending += promise.after
            promise.settled = True
            promise.controls.clear()
            if watched and not promise.ops:
                watched.keep_links_of(promise)
            else:
                promise.after, promise.barrier, promise.witnesses = (), None, None
    return broken
