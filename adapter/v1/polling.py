"""Finding the finished events of an immediate list, which has no fence, with few polls."""

from collections import defaultdict, deque
from collections.abc import Sequence

from attrs import define, field

from adapter.common.failures import on_failure, unless_lost
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.steps import step
from adapter.v1.core import QueueCore
from adapter.v1.event import Event
from adapter.v1.lists import CommandList
from l0sim import ZeResult

_PROBES = 4
# Upstream never polls a discard queue, so its events pile up without bound. This adapter lets a
# short backlog stand, which keeps the calls of small programs the same as upstream's.
_DISCARD_BACKLOG = 24


@step
def polls_discard_queues() -> bool:
    """A queue that discards events has them all the same, and they pile up unless it is polled."""
    return True


@define
class _Groups:
    """With grouped completions, one barrier vouches for a run of a list's events."""

    sealed: deque[tuple[int, PooledEvent]] = field(factory=deque)
    sealed_through: int = 0


class Poller:
    def __init__(self, queue: QueueCore) -> None:
        settings = queue.settings
        self._queue = queue
        self._grouped = settings.group_completions and not queue.mode.in_order
        self.threshold = settings.group_size if self._grouped else settings.event_threshold
        self._groups: defaultdict[CommandList, _Groups] = defaultdict(_Groups)
        self._spare_seals: list[PooledEvent] = []
        self._next_search: dict[CommandList, int] = {}

    def finished_at_threshold(self, command_list: CommandList) -> list[Event]:
        """Take the finished events of a list that has grown long."""
        queue = self._queue
        if not queue.mode.in_order:
            return self.finished(command_list)
        if queue.last is None:
            return command_list.take_events()
        if queue.mode.discards and not queue.steps[polls_discard_queues]():
            return []
        events: Sequence[Event] = command_list.events
        if queue.mode.reuses_discarded:
            # Few of these events can be polled, and finding them takes a pass over all.
            if command_list.appended < self._next_search.get(command_list, 0):
                return []
            self._next_search[command_list] = command_list.appended + len(events) // 2
            events = [event for event in events if event.pooled]
        return command_list.take_events(_probe(events))[::-1]

    def finished(self, command_list: CommandList) -> list[Event]:
        """Take the finished events at the start of an out-of-order list."""
        events = command_list.events
        is_due = len(events) >= min(_DISCARD_BACKLOG, self.threshold)
        if self._queue.mode.discards and not (is_due and self._queue.steps[polls_discard_queues]()):
            return []
        # They are taken only after the last poll, so that one which fails loses none.
        through = 0
        if self._grouped:
            through = self._finished_groups(command_list)
            if self._seal_if_full(command_list):
                return command_list.take_events(through)
        for event in events:
            if event.position > through and not event.poll():
                break
            through = max(through, event.position)
        return command_list.take_events(through)

    def note_finished(self, command_list: CommandList, through: int) -> None:
        """Note that a wait has covered the list up to a position."""
        if self._grouped:
            groups = self._groups[command_list]
            while groups.sealed and groups.sealed[0][0] <= through:
                self._reuse(groups.sealed.popleft()[1])
            groups.sealed_through = max(groups.sealed_through, through)

    def close(self) -> None:
        """Give back the barrier events of a queue that is ending."""
        for command_list, groups in self._groups.items():
            if groups.sealed:
                with unless_lost():
                    self._queue.driver.command_list_host_synchronize(command_list.ze)
                self.note_finished(command_list, command_list.appended)
        for seal in self._spare_seals:
            self._queue.context.events.release(seal, self._queue.handle, False)

    def _finished_groups(self, command_list: CommandList) -> int:
        sealed, through = self._groups[command_list].sealed, 0
        while sealed and self._queue.driver.event_query_status(sealed[0][1].ze) is ZeResult.SUCCESS:
            through, seal = sealed.popleft()
            self._reuse(seal)
        return through

    def _seal_if_full(self, command_list: CommandList) -> bool:
        """Return False if a full group had to stay open, as there are too many."""
        queue, groups = self._queue, self._groups[command_list]
        if command_list.appended - groups.sealed_through < queue.settings.group_size:
            return True
        if len(groups.sealed) + 1 >= queue.settings.max_groups:
            return False
        key = EventKey(EventKind.REGULAR, True, queue.mode.profiling, False, queue.device.ze)
        spare = self._spare_seals
        seal = spare.pop() if spare else queue.context.events.acquire(key, queue.handle)
        with on_failure(spare.append, seal):
            queue.driver.command_list_append_barrier(command_list.ze, seal.ze)
        # The barrier takes a position, so that a wait which began before it does not cover it.
        groups.sealed_through = command_list.appended = command_list.appended + 1
        groups.sealed.append((command_list.appended, seal))
        return True

    def _reuse(self, seal: PooledEvent) -> None:
        self._queue.context.source.reset(seal)
        self._spare_seals.append(seal)


def _probe(events: Sequence[Event]) -> int:
    """Return the position of a finished event, trying the newest and then halving back, or 0."""
    index, stride = len(events) - 1, len(events)
    for _ in range(_PROBES):
        if not stride:
            break
        if events[index].poll():
            return events[index].position
        stride //= 2
        index -= stride
    return 0
