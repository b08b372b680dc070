"""v2's batched queue: commands gather in a regular list, which an immediate list then runs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from attrs import define

from adapter.api import handles
from adapter.api.types import CommandType, QueueFlag
from adapter.common.device import Device
from adapter.common.failures import dropped_on_failure
from adapter.common.work import Work
from adapter.pooling.strategy import EventKey, EventKind
from adapter.v2.event import Event
from adapter.v2.lists import RegularKind
from adapter.v2.queue import Queue, Waited
from l0sim import ZeCommandList

if TYPE_CHECKING:
    from adapter.v2.context import Context

_MAX_COMMANDS = 120
_MAX_SUBMITTED = 10
_ON_THE_IMMEDIATE_LIST = {CommandType.ENQUEUE_COMMAND_BUFFER_EXP, CommandType.ENQUEUE_GRAPH_EXP}
_END_THEIR_BATCH = {
    CommandType.EVENTS_WAIT,
    CommandType.EVENTS_WAIT_WITH_BARRIER,
    CommandType.ENQUEUE_USM_DEVICE_ALLOC_EXP,
    CommandType.ENQUEUE_USM_SHARED_ALLOC_EXP,
    CommandType.ENQUEUE_USM_HOST_ALLOC_EXP,
    CommandType.ENQUEUE_USM_FREE_EXP,
}


@define(eq=False)
class Batch:
    """What events know of their batch. Unlike its queue, it lives as long as they do."""

    open_on: "BatchedQueue | None"


class BatchedQueue(Queue):
    """It is in-order whatever its flags say."""

    def __init__(
        self, context: "Context", device: Device, flags: QueueFlag, compute_index: int | None
    ) -> None:
        super().__init__(context, device, flags, compute_index)
        self.in_order = True
        self.batch = Batch(self)
        self._commands = 0
        self._submitted: list[ZeCommandList] = []
        self._open: ZeCommandList | None = None
        self._closed = False
        """Whether the open list can take no more, as the driver refused to run it."""
        self._batch_kind = RegularKind(device, True)
        self._batch_key = EventKey(
            EventKind.COUNTER_FOR_REGULAR_LISTS, True, False, False, device.ze
        )
        self._may_be_capturing = False

    def open(self) -> None:
        self.context.require_appended_lists()
        self._open_list()
        self.take_lists(1)
        self.context.events.open_queue(self, [self._batch_key, self.key])

    def run(
        self, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
    ) -> Event | None:
        if self.will_be_forked(wait):
            self._submit()
            self._may_be_capturing = True
        elif not self._captures() and work.type not in _ON_THE_IMMEDIATE_LIST:
            return self._add_to_batch(work, wait, want_event, blocking)
        self._submit()
        return self.append(self.lists[0], work, wait, self.key if want_event else None, blocking)

    def submit_batch(self, batch: Batch) -> None:
        with self.lock:
            if batch.open_on is self:
                self._submit()

    def flush(self) -> None:
        with self.lock:
            self._submit()

    def finish(self) -> None:
        if not self._captures():
            super().finish()

    def synchronize(self) -> None:
        if self._commands:
            self._execute_batch()
        super().synchronize()
        if self._commands:
            self.driver.command_list_reset(self._open_list())
            self._start_generation()
        for submitted in self._submitted:
            self.context.lists.put(self._batch_kind, submitted)
        self._submitted.clear()

    def is_empty(self) -> bool:
        return not self._commands and super().is_empty()

    def native(self) -> ZeCommandList:
        # What the program appends to the list itself must follow the commands so far.
        self.flush()
        self._may_be_capturing = True
        return super().native()

    def begin_capture(self, graph: handles.Graph | None) -> None:
        self.flush()
        self._may_be_capturing = True
        super().begin_capture(graph)

    def close(self) -> None:
        self.batch.open_on = None
        for command_list in filter(None, (self._open, *reversed(self._submitted))):
            self.context.lists.put(self._batch_kind, command_list)
        super().close()

    def _captures(self) -> bool:
        return self._may_be_capturing and self.first_list_captures()

    def _add_to_batch(
        self, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
    ) -> Event | None:
        if self._commands >= _MAX_COMMANDS:
            self.synchronize()
        elif self._closed:
            self._submit()
        target = self._open_list()
        self._commands += 1
        event = self.append(target, work, wait, self._batch_key if want_event else None)
        if event is not None:
            event.batch = self.batch
        if blocking or work.type in _END_THEIR_BATCH:
            with dropped_on_failure(event):
                (self.synchronize if blocking else self._submit)()
        return event

    def _submit(self) -> None:
        if not self._commands:
            return
        if len(self._submitted) >= _MAX_SUBMITTED:
            self.synchronize()
        else:
            self._execute_batch()
            self._start_generation()
            self._submitted.append(self._open_list())
            self._open = None
            self._open_list()

    def _open_list(self) -> ZeCommandList:
        if self._open is None:
            self._open = self.context.lists.take(self._batch_kind)
        return self._open

    def _execute_batch(self) -> None:
        batch = self._open_list()
        if not self._closed:
            self.driver.command_list_close(batch)
            self._closed = True
        self.driver.command_list_immediate_append_command_lists_exp(self.lists[0], [batch])

    def _start_generation(self) -> None:
        self._closed = False
        self._commands = 0
        self.batch.open_on = None
        self.batch = Batch(self)
