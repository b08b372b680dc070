"""v2's queue: the way of a command through its parts, and its lifetime."""

from collections.abc import Callable, Sequence
from typing import cast

from adapter.api import handles
from adapter.api.commands import Command
from adapter.api.types import QueueFlag, UrError, UrResult
from adapter.common import queue
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.failures import wind_down
from adapter.common.imported import ImportedEvent
from adapter.common.planning import Planners
from adapter.common.work import Work
from adapter.steps import step
from adapter.v2.appender import Appender
from adapter.v2.capture import new_capture
from adapter.v2.dispatch import Dispatch
from adapter.v2.event import Batch, Event, Waited
from adapter.v2.graph import Graph, Graphs
from adapter.v2.lists import QueueLists
from l0sim import ZeCommandList


class Queue(queue.Queue):
    def __init__(
        self,
        context: Context,
        device: Device,
        flags: QueueFlag,
        in_order: bool,
        planners: Planners,
        graphs: Graphs,
        lists: QueueLists,
        make_dispatch: Callable[["Queue"], Dispatch],
    ) -> None:
        super().__init__(context, device, flags, in_order, planners)
        self.graphs = graphs
        self.lists = lists
        self.appender = Appender(self)
        self.dispatch = make_dispatch(self)
        self._steps = context.backend.steps
        self._capture = self._steps[new_capture](graphs, lists, self.dispatch.capture_list)
        try:
            self.dispatch.open()
        except Exception:
            self.dispatch.close()
            raise
        context.hold()

    def submit_work(
        self,
        work: Work,
        wait: Sequence[handles.Event],
        want_event: bool,
        blocking: bool = False,
        command: Command | None = None,
    ) -> Event | None:
        waited = self._prepare_waits(wait) if wait else ()
        with self.lock:
            return self.dispatch.run(work, waited, want_event, blocking)

    def events_wait(self, wait: Sequence[handles.Event], want_event: bool) -> Event | None:
        waited = self._prepare_waits(wait)
        with self.lock:
            return self.dispatch.events_wait(waited, want_event, not wait)

    def barrier(self, wait: Sequence[handles.Event], want_event: bool) -> Event | None:
        waited = self._prepare_waits(wait)
        with self.lock:
            return self.dispatch.barrier(self.appender.barrier_work(), waited, want_event)

    def signal(self, wait: Sequence[handles.Event], event: handles.Event) -> None:
        waited, work = self._prepare_waits(wait), self.appender.barrier_work()
        work.reuses = event
        with self.lock:
            self.dispatch.barrier(work, waited, True)
        event.drop()

    def flush(self) -> None:
        if self.dispatch.batches:
            with self.lock:
                self.dispatch.flush()

    def submit_batch(self, batch: Batch) -> None:
        with self.lock:
            if batch.is_open:
                self.dispatch.flush()

    def finish(self) -> None:
        if self.dispatch.can_finish():
            super().finish()

    def drain(self) -> None:
        with self.lock:
            self.dispatch.synchronize()

    def is_empty(self) -> bool:
        return self.dispatch.is_empty()

    def native(self) -> ZeCommandList:
        # What the program appends to the list itself must follow the commands so far.
        self.flush()
        self.dispatch.expect_capture()
        self.graphs.may_capture = True
        return self.dispatch.native_list()

    def begin_capture(self, graph: handles.Graph | None) -> None:
        self.flush()
        self.dispatch.expect_capture()
        with self.lock:
            self._capture.begin(cast(Graph | None, graph))

    def end_capture(self) -> Graph:
        with self.lock:
            return self._capture.end()

    def is_capturing(self) -> bool:
        return self._capture.is_active()

    def captured_graph(self) -> Graph:
        if not self._capture.is_active():
            raise UrError(UrResult.INVALID_OPERATION, f"{self} is not capturing")
        return self._capture.graph()

    def destroy(self) -> None:
        try:
            wind_down(self.finish)
        finally:
            self.ordered_memory.give_back(self.ordered_memory.mark())
            self._capture.abandon()
            self.appender.drop_kept()
            self.dispatch.close()
            self.context.drop()

    def _prepare_waits(self, wait: Sequence[handles.Event]) -> Sequence[Waited]:
        """Put each event on its way to the device. No lock is held, so none can deadlock."""
        waited: list[Waited] = []
        for event in cast(Sequence[Waited], wait):
            if isinstance(event, Event):
                if event.queue is not self:
                    self._steps[submit_producer](self, event)
            elif event.always_complete:
                waited += self._steps[waits_for_complete](event)
                continue
            waited.append(event)
        return waited


@step
def waits_for_complete(event: ImportedEvent) -> Sequence[Waited]:
    """A command need not wait for it, and so need not keep it from being reset."""
    return ()


@step
def submit_producer(consumer: Queue, event: Event) -> None:
    """A command can wait only for what has been submitted."""
    event.ensure_submitted()
