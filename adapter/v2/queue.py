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
from adapter.v2.queue_memory import QueueMemory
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
        memory: QueueMemory,
        make_dispatch: Callable[["Queue"], Dispatch],
    ) -> None:
        super().__init__(context, device, flags, in_order, planners)
        self.graphs = graphs
        self.lists = lists
        self.memory = memory
        self.appender = Appender(self)
        self.dispatch = make_dispatch(self)
        self._steps = context.backend.steps
        self.capture = self._steps[new_capture](graphs, lists, self.dispatch.capture_list)
        try:
            self.dispatch.open()
        except Exception:
            self.dispatch.close()
            context.events.retire_queue(self)
            raise
        memory.allocate(self)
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
            self.dispatch.flush_batch(batch)

    def submit_for_poll(self) -> None:
        """A poll never blocks. If another thread has the lock, a later poll will do this."""
        if self.lock.acquire(False):
            try:
                self.dispatch.flush_without_waiting()
            finally:
                self.lock.release()

    def finish(self) -> None:
        if self.dispatch.can_finish():
            super().finish()

    def drain(self) -> None:
        with self.lock:
            self.dispatch.synchronize()

    def is_empty(self) -> bool:
        return self.dispatch.is_empty()

    def native(self) -> ZeCommandList:
        self._steps[prepare_list_export](self)
        self.dispatch.expect_capture()
        self.graphs.may_capture = True
        return self.dispatch.native_list()

    def begin_capture(self, graph: handles.Graph | None) -> None:
        self.flush()
        self.dispatch.expect_capture()
        with self.lock:
            self.capture.begin(cast(Graph | None, graph))

    def end_capture(self) -> Graph:
        with self.lock:
            return self.capture.end()

    def is_capturing(self) -> bool:
        return self.capture.is_active()

    def records_commands(self) -> bool:
        """Unlike `is_capturing`, this needs no graph extension."""
        return self._steps[is_recording](self)

    def captured_graph(self) -> Graph:
        if not self.capture.is_active():
            raise UrError(UrResult.INVALID_OPERATION, f"{self} is not capturing")
        return self.capture.graph()

    def destroy(self) -> None:
        try:
            self._steps[finish_before_end](self)
        finally:
            self.ordered_memory.give_back(self.ordered_memory.mark())
            self.capture.abandon()
            self._steps[drop_unfinished](self.appender)
            self.memory.free(self)
            self._steps[leave_context](self)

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
def is_recording(queue: Queue) -> bool:
    """Only the driver knows of a fork, or of a capture that the program began on the list."""
    return queue.graphs.may_capture and queue.lists.first_captures()


@step
def prepare_list_export(queue: Queue) -> None:
    """What the program appends to the list itself then follows the commands so far."""
    queue.flush()


@step
def finish_before_end(queue: Queue) -> None:
    """Nobody can submit the queue's last batch once this has failed."""
    wind_down(queue.finish)


@step
def drop_unfinished(appender: Appender) -> None:
    """A finish gives back what commands hold, unless the device is lost."""
    appender.drop_kept()


@step
def leave_context(queue: Queue) -> None:
    """The lists and events go back to the context first, as it may end with the queue."""
    queue.dispatch.close()
    queue.context.events.retire_queue(queue)
    queue.context.drop()


@step
def waits_for_complete(event: ImportedEvent) -> Sequence[Waited]:
    """A command need not wait for it, and so need not keep it from being reset."""
    return ()


@step
def submit_producer(consumer: Queue, event: Event) -> None:
    """A command can wait only for what has been submitted."""
    event.ensure_submitted()
