"""What v2's three kinds of queue share."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from adapter.api import handles
from adapter.api.commands import Command, HostTask, RunGraph
from adapter.api.types import CommandType, QueueFlag, UrError, UrResult
from adapter.common import queue
from adapter.common.counted import Counted
from adapter.common.device import Device
from adapter.common.failures import wind_down
from adapter.common.imported import ImportedEvent
from adapter.common.work import Work, marker
from adapter.pooling.strategy import EventKey, EventKind
from adapter.v2.event import Event
from adapter.v2.graph import ExecutableGraph, Graph
from adapter.v2.lists import ImmediateKind
from l0sim import CommandQueueMode, ZeCommandList, ZeError, ZeResult

if TYPE_CHECKING:
    from adapter.v2.context import Context

Waited = Event | ImportedEvent


class Queue(queue.Queue):
    context: "Context"
    lists: list[ZeCommandList]
    """Its immediate lists. Graphs are captured on the first."""

    def __init__(
        self, context: "Context", device: Device, flags: QueueFlag, compute_index: int | None
    ) -> None:
        super().__init__(context, device, flags)
        self.steps = context.backend.steps
        self.key = EventKey(EventKind.COUNTER_FOR_ANY_LIST, True, self.profiling, False, device.ze)
        self.lists = []
        self._kind = ImmediateKind(
            device, CommandQueueMode.ASYNCHRONOUS, self.priority, compute_index
        )
        self._capture = self.steps.capture(self)
        self._kept: dict[Counted, None] = {}
        """The kernels and imported events of its commands, until it is next finished."""

    @abstractmethod
    def open(self) -> None:
        """Take its lists and events. If that fails, `close` gives back what it took."""

    @abstractmethod
    def run(
        self, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
    ) -> Event | None:
        """Append `work` to the right list. The caller holds the lock."""

    def plan(self, command: Command) -> Work:
        ze = self.driver
        match command:
            case HostTask(function):
                return Work(
                    CommandType.HOST_TASK_EXP,
                    lambda to, signal, wait: ze.command_list_append_host_function(
                        to, function, signal, wait
                    ),
                )
            case RunGraph(ExecutableGraph() as graph):
                return Work(
                    CommandType.ENQUEUE_GRAPH_EXP,
                    lambda to, signal, wait: ze.command_list_append_graph(
                        to, graph.ze, signal, wait
                    ),
                )
        return super().plan(command)

    def submit_work(
        self,
        work: Work,
        command: Command | None,
        wait: Sequence[handles.Event],
        want_event: bool,
        blocking: bool = False,
    ) -> Event | None:
        waited = self.prepare_waits(wait)
        with self.lock:
            return self.run(work, waited, want_event, blocking)

    def events_wait(self, wait: Sequence[handles.Event], want_event: bool) -> Event | None:
        return self.submit_work(
            marker(self.driver, CommandType.EVENTS_WAIT), None, wait, want_event
        )

    def barrier(self, wait: Sequence[handles.Event], want_event: bool) -> Event | None:
        return self.submit_work(self.barrier_work(), None, wait, want_event)

    def barrier_work(self) -> Work:
        """An in-order list needs no barrier, except to give the event its times."""
        if self.profiling:
            return Work(
                CommandType.EVENTS_WAIT_WITH_BARRIER, self.driver.command_list_append_barrier
            )
        return marker(self.driver, CommandType.EVENTS_WAIT)

    def prepare_waits(self, wait: Sequence[handles.Event]) -> Sequence[Waited]:
        """Put each event on its way to the device. No lock is held, so none can deadlock."""
        waited: list[Waited] = []
        for event in cast(Sequence[Waited], wait):
            if isinstance(event, Event):
                if event.queue is not self:
                    self.steps.submit_producer(self, event)
            elif event.always_complete:
                waited += self.steps.waits_for_complete(event)
                continue
            waited.append(event)
        return waited

    def append(
        self,
        target: ZeCommandList,
        work: Work,
        wait: Sequence[Waited],
        key: EventKey | None,
        blocking: bool = False,
    ) -> Event | None:
        """Append `work` to `target`, with a new event of `key` unless that is None."""
        event = None
        if key is not None:
            event = Event(self, work.type, self.context.events.acquire(key, self))
            event.timestamp = work.timestamp
        try:
            for kept in (*work.keeps, *(e for e in wait if isinstance(e, ImportedEvent))):
                if kept not in self._kept:
                    self._kept[kept] = None
                    kept.hold()
            work.append(target, event.ze if event else None, [other.ze for other in wait])
            if blocking:
                self.driver.command_list_host_synchronize(target)
        except ZeError:
            if event is not None:
                event.drop()
            raise
        return event

    def flush(self) -> None:
        """Immediate lists have nothing to submit."""

    def drain(self) -> None:
        with self.lock:
            self.synchronize()

    def synchronize(self) -> None:
        for command_list in self.lists:
            self.driver.command_list_host_synchronize(command_list)
        self._drop_kept()

    def is_empty(self) -> bool:
        poll = self.driver.command_list_host_synchronize
        return all(poll(command_list, 0) is ZeResult.SUCCESS for command_list in self.lists)

    def native(self) -> ZeCommandList:
        self.context.may_capture = True
        return self.lists[0]

    def capture_list(self) -> ZeCommandList:
        self.context.require_graphs()
        self.context.may_capture = True
        return self.lists[0]

    def begin_capture(self, graph: handles.Graph | None) -> None:
        with self.lock:
            self._capture.begin(cast(Graph | None, graph))

    def end_capture(self) -> Graph:
        with self.lock:
            return self._capture.end()

    def is_capturing(self) -> bool:
        return self._capture.is_active()

    def captured_graph(self) -> Graph:
        if not self.is_capturing():
            raise UrError(UrResult.INVALID_OPERATION, f"{self} is not capturing")
        return self.context.graph_of(self.driver.command_list_get_graph(self.capture_list()))

    def first_list_captures(self) -> bool:
        ask = self.driver.command_list_is_graph_capture_enabled
        return self.context.backend.has_graphs and bool(self.lists) and ask(self.lists[0])

    def will_be_forked(self, wait: Sequence[Waited]) -> bool:
        """Whether the driver may pull this queue into another's capture, for its wait list."""
        if not self.context.may_capture:
            return False
        others = (e.queue for e in wait if isinstance(e, Event) and e.queue is not self)
        return any(not other.destroyed and other.first_list_captures() for other in others)

    def take_lists(self, count: int) -> None:
        for _ in range(count):
            self.lists.append(self.context.lists.take(self._kind))

    def close(self) -> None:
        while self.lists:
            self.context.lists.put(self._kind, self.lists.pop())
        self.context.events.retire_queue(self)

    def destroy(self) -> None:
        try:
            wind_down(self.finish)
        finally:
            self.ordered_memory.give_back(self.ordered_memory.mark())
            self._capture.abandon()
            self._drop_kept()
            self.close()
            self.context.drop()

    def _drop_kept(self) -> None:
        kept, self._kept = self._kept, {}
        for each in kept:
            each.drop()


def waits_for_complete(event: ImportedEvent) -> Sequence[Waited]:
    """A command need not wait for it, and so need not keep it from being reset."""
    return ()


def submit_producer(consumer: Queue, event: Event) -> None:
    """A command can wait only for what has been submitted."""
    event.ensure_submitted()
