"""v2's batched queue: commands gather in a regular list, which an immediate list then runs."""

from collections.abc import Sequence

from adapter.api.types import CommandType
from adapter.common.failures import dropped_on_failure
from adapter.common.work import Work
from adapter.pooling.keys import EventKey, EventKind
from adapter.v2.dispatch import Dispatch
from adapter.v2.event import Batch, Event, Waited
from adapter.v2.lists import RegularKind, require_appended_lists
from adapter.v2.queue import Queue
from l0sim import ZeCommandList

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


class Batched(Dispatch):
    batches = True

    def __init__(self, queue: Queue) -> None:
        super().__init__(queue)
        device = queue.device
        self._batch = Batch()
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
        require_appended_lists(self._queue.context.backend.driver.extensions)
        self._open_list()
        self.lists.take(1)
        self._pool.open_queue(self._queue, [self._batch_key, self.appender.key])

    def run(
        self, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
    ) -> Event | None:
        if self.will_be_forked(wait):
            self.flush()
            self._may_be_capturing = True
        elif not self._captures() and work.type not in _ON_THE_IMMEDIATE_LIST:
            return self._add_to_batch(work, wait, want_event, blocking)
        self.flush()
        return self.appender.append(
            self.lists.ze[0], work, wait, self.appender.key if want_event else None, blocking
        )

    def flush(self) -> None:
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

    def can_finish(self) -> bool:
        return not self._captures()

    def synchronize(self) -> None:
        if self._commands:
            self._execute_batch()
        super().synchronize()
        self._queue.ordered_memory.give_back(self._queue.ordered_memory.mark())
        if self._commands:
            self._driver.command_list_reset(self._open_list())
            self._start_generation()
        for submitted in self._submitted:
            self.lists.cache.put(self._batch_kind, submitted)
        self._submitted.clear()

    def is_empty(self) -> bool:
        return not self._commands and super().is_empty()

    def expect_capture(self) -> None:
        self._may_be_capturing = True

    def close(self) -> None:
        self._batch.is_open = False
        for command_list in filter(None, (self._open, *reversed(self._submitted))):
            self.lists.cache.put(self._batch_kind, command_list)
        super().close()

    def _captures(self) -> bool:
        return self._may_be_capturing and self.lists.first_captures()

    def _add_to_batch(
        self, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
    ) -> Event | None:
        if self._commands >= _MAX_COMMANDS:
            self.synchronize()
        elif self._closed:
            self.flush()
        target = self._open_list()
        self._commands += 1
        event = self.appender.append(target, work, wait, self._batch_key if want_event else None)
        if event is not None:
            event.batch = self._batch
        if blocking or work.type in _END_THEIR_BATCH:
            with dropped_on_failure(event):
                (self.synchronize if blocking else self.flush)()
        return event

    def _open_list(self) -> ZeCommandList:
        if self._open is None:
            self._open = self.lists.cache.take(self._batch_kind)
        return self._open

    def _execute_batch(self) -> None:
        batch = self._open_list()
        if not self._closed:
            self._driver.command_list_close(batch)
            self._closed = True
        self._driver.command_list_immediate_append_command_lists_exp(self.lists.ze[0], [batch])

    def _start_generation(self) -> None:
        self._closed = False
        self._commands = 0
        self._batch.is_open = False
        self._batch = Batch()
