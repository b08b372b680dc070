"""v2's out-of-order queue: commands are dealt in turn onto four in-order lists."""

from collections.abc import Sequence

from adapter.api.types import CommandType
from adapter.common.work import Work, marker
from adapter.pooling.keys import PooledEvent
from adapter.steps import step
from adapter.v2.dispatch import Dispatch
from adapter.v2.event import Event, Waited
from adapter.v2.queue import Queue
from l0sim import ZeCommandList

_LISTS = 4


class OutOfOrder(Dispatch):
    def __init__(self, queue: Queue) -> None:
        super().__init__(queue)
        self._arrivals: list[PooledEvent] = []
        """For each list, the event that says it has reached a barrier."""
        self._turn = 0

    def open(self) -> None:
        self._pool.open_queue(self.queue, [self.appender.key])
        self.lists.take(_LISTS)
        for _ in self.lists.ze:
            self._arrivals.append(self._pool.acquire(self.appender.key, self.queue))

    def run(
        self, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
    ) -> Event | None:
        key = self.appender.key if want_event else None
        return self.appender.append(self.next_list(wait), work, wait, key, blocking)

    def next_list(self, wait: Sequence[Waited] = ()) -> ZeCommandList:
        if self.lists.first_captures() or (wait and self._steps[joins_capture](self, wait)):
            return self.lists.ze[0]
        self._turn += 1
        return self.lists.ze[(self._turn - 1) % _LISTS]

    def is_empty(self) -> bool:
        return self._steps[poll_lists](self)

    def native_list(self) -> ZeCommandList:
        return self.next_list()

    def capture_list(self) -> ZeCommandList:
        return self._steps[capture_list](self)

    def events_wait(
        self, wait: Sequence[Waited], want_event: bool, covers_queue: bool
    ) -> Event | None:
        if covers_queue and want_event:
            work = marker(self._driver, CommandType.EVENTS_WAIT)
            return self._steps[wait_for_earlier_commands](self, work)
        return super().events_wait(wait, want_event, covers_queue)

    def barrier(self, work: Work, wait: Sequence[Waited], want_event: bool) -> Event | None:
        held_back = self._steps[lists_behind_barrier](self.lists.ze)
        return self.join(work, wait, want_event, held_back)

    def join(
        self,
        work: Work,
        wait: Sequence[Waited],
        want_event: bool,
        held_back: Sequence[ZeCommandList],
    ) -> Event | None:
        """Put `work` behind every list's commands, on each list of `held_back`."""
        lists, append = self.lists, self.appender.append
        key = self.appender.key if want_event else None
        if self._graphs.may_capture and self._steps[barrier_is_captured](self, wait):
            return append(lists.ze[0], work, wait, key)
        ze, arrivals = self._driver, [arrival.ze for arrival in self._arrivals]
        append(lists.ze[0], marker(ze, work.type), wait, None)
        for command_list, arrival in zip(lists.ze, arrivals, strict=True):
            ze.command_list_append_signal_event(command_list, arrival)
        joined = Work(work.type, lambda target, signal, _: work.append(target, signal, arrivals))
        joined.reuses = work.reuses
        event = append(held_back[0], joined, (), key)
        with self.appender.abandoned_on_failure(event):
            for command_list in held_back[1:]:
                joined.append(command_list, None, ())
        return event

    def close(self) -> None:
        for arrival in self._arrivals:
            self._pool.release(arrival, self.queue, False)
        super().close()


@step
def capture_list(dispatch: OutOfOrder) -> ZeCommandList:
    """Every call about a capture must name the same list."""
    return dispatch.lists.ze[0]


@step
def joins_capture(dispatch: OutOfOrder, wait: Sequence[Waited]) -> bool:
    """The driver forks the list that waits, and the queue's later commands must follow it there."""
    return dispatch.will_be_forked(wait)


@step
def barrier_is_captured(dispatch: OutOfOrder, wait: Sequence[Waited]) -> bool:
    """A recorded barrier stays on one list. To link the others would fork them for good."""
    return dispatch.lists.first_captures() or dispatch.will_be_forked(wait)


@step
def poll_lists(dispatch: OutOfOrder) -> bool:
    """It takes no lock, as a finish holds the queue's for as long as it waits."""
    return dispatch.lists.are_idle()


@step
def lists_behind_barrier(lists: Sequence[ZeCommandList]) -> Sequence[ZeCommandList]:
    """A barrier holds back the later commands of every list."""
    return lists


@step
def wait_for_earlier_commands(dispatch: OutOfOrder, work: Work) -> Event | None:
    """With no wait list, UR makes the event of an events-wait follow the whole queue."""
    return dispatch.join(work, (), True, [dispatch.next_list()])
