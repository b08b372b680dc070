"""v2's out-of-order queue: commands are dealt in turn onto four in-order lists."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from adapter.api import handles
from adapter.api.types import CommandType, QueueFlag
from adapter.common.device import Device
from adapter.common.failures import dropped_on_failure
from adapter.common.work import Work, marker
from adapter.pooling.strategy import PooledEvent
from adapter.v2.event import Event
from adapter.v2.queue import Queue, Waited
from l0sim import ZeCommandList

if TYPE_CHECKING:
    from adapter.v2.context import Context

_LISTS = 4


class OutOfOrderQueue(Queue):
    def __init__(
        self, context: "Context", device: Device, flags: QueueFlag, compute_index: int | None
    ) -> None:
        super().__init__(context, device, flags, compute_index)
        self._arrivals: list[PooledEvent] = []
        """For each list, the event that says it has reached a barrier."""
        self._turn = 0

    def open(self) -> None:
        self.context.events.open_queue(self, [self.key])
        self.take_lists(_LISTS)
        for _ in self.lists:
            self._arrivals.append(self.context.events.acquire(self.key, self))

    def run(
        self, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
    ) -> Event | None:
        key = self.key if want_event else None
        return self.append(self.next_list(wait), work, wait, key, blocking)

    def next_list(self, wait: Sequence[Waited] = ()) -> ZeCommandList:
        if self.first_list_captures() or self.will_be_forked(wait):
            return self.lists[0]
        self._turn += 1
        return self.lists[(self._turn - 1) % _LISTS]

    def native(self) -> ZeCommandList:
        self.context.may_capture = True
        return self.next_list()

    def capture_list(self) -> ZeCommandList:
        super().capture_list()
        return self.steps.capture_list(self)

    def events_wait(self, wait: Sequence[handles.Event], want_event: bool) -> Event | None:
        if wait or not want_event:
            return super().events_wait(wait, want_event)
        return self.steps.wait_for_earlier_commands(self)

    def barrier(self, wait: Sequence[handles.Event], want_event: bool) -> Event | None:
        waited = self.prepare_waits(wait)
        with self.lock:
            held_back = self.steps.lists_behind_barrier(self.lists)
            return self.join(self.barrier_work(), waited, want_event, held_back)

    def join(
        self,
        work: Work,
        wait: Sequence[Waited],
        want_event: bool,
        held_back: Sequence[ZeCommandList],
    ) -> Event | None:
        """Put `work` behind every list's commands, on each list of `held_back`."""
        key = self.key if want_event else None
        if self.context.may_capture and (self.first_list_captures() or self.will_be_forked(wait)):
            return self.append(self.lists[0], work, wait, key)
        ze, arrivals = self.driver, [arrival.ze for arrival in self._arrivals]
        self.append(self.lists[0], marker(ze, work.type), wait, None)
        for command_list, arrival in zip(self.lists, arrivals, strict=True):
            ze.command_list_append_signal_event(command_list, arrival)
        joined = Work(work.type, lambda target, signal, _: work.append(target, signal, arrivals))
        event = self.append(held_back[0], joined, (), key)
        with dropped_on_failure(event):
            for command_list in held_back[1:]:
                joined.append(command_list, None, ())
        return event

    def close(self) -> None:
        for arrival in self._arrivals:
            self.context.events.release(arrival, self, False)
        super().close()


def capture_list(queue: OutOfOrderQueue) -> ZeCommandList:
    return queue.lists[0]


def lists_behind_barrier(lists: Sequence[ZeCommandList]) -> Sequence[ZeCommandList]:
    return lists


def wait_for_earlier_commands(queue: OutOfOrderQueue) -> Event | None:
    """With no wait list, UR makes the event of an events-wait follow the whole queue."""
    with queue.lock:
        work = marker(queue.driver, CommandType.EVENTS_WAIT)
        return queue.join(work, (), True, [queue.next_list()])
