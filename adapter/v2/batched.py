"""v2's batched queue: commands gather in a regular list, which an immediate list then runs."""

from collections.abc import Sequence

from adapter.api.types import CommandType
from adapter.common.work import Work
from adapter.pooling.keys import EventKey, EventKind
from adapter.steps import step
from adapter.v2.dispatch import Dispatch
from adapter.v2.event import Batch, Event, Waited
from adapter.v2.lists import RegularKind
from adapter.v2.queue import Queue
from l0sim import ZeCommandList

_MAX_COMMANDS = 120
"""A command that finds its batch this long first waits for the whole queue."""
_MAX_SUBMITTED = 10
"""So does a flush that finds this many batches submitted since the last such wait."""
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
        self.batch = Batch(0)
        self.may_be_capturing = False
        self._commands = 0
        self._submitted: list[ZeCommandList] = []
        self._open: ZeCommandList | None = None
        self._closed = False
        """Whether the open list can take no more, as the driver refused to run it."""
        self._batch_kind = RegularKind(device, True)
        profiling = self._steps[batches_record_times](self.appender.key.profiling)
        self._batch_key = EventKey(
            EventKind.COUNTER_FOR_REGULAR_LISTS, True, profiling, False, device.ze
        )

    def open(self) -> None:
        self.queue.context.backend.require_appended_lists()
        self.open_list()
        self.lists.take(1)
        self._pool.open_queue(self.queue, [self._batch_key, self.appender.key])

    def run(
        self, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
    ) -> Event | None:
        captured = self._steps[is_captured](self, wait)
        if not captured and work.type not in _ON_THE_IMMEDIATE_LIST:
            return self._add_to_batch(work, wait, want_event, blocking)
        self.flush()
        if captured:
            self._steps[note_captured](work)
        return self._steps[append_directly](self, work, wait, want_event, blocking)

    def flush(self) -> None:
        if self._commands:
            self.submit()

    def flush_batch(self, batch: Batch) -> None:
        if batch.number == self.batch.number:
            self._steps[submit_awaited](self)

    def flush_without_waiting(self) -> None:
        if not self._commands:
            return
        if len(self._submitted) < _MAX_SUBMITTED:
            self.submit()
        elif self.lists.are_idle():
            # Until then the batch could not start anyway, and a later poll comes here again.
            self._shelve_submitted()
            self.submit()

    def submit(self) -> None:
        """Run the open batch, and begin another."""
        if len(self._submitted) >= _MAX_SUBMITTED:
            self._steps[submit_at_limit](self)
        else:
            self.execute()
            self._steps[replace_batch](self)

    def execute(self) -> None:
        ze, batch = self._driver, self.open_list()
        if not self._closed:
            ze.command_list_close(batch)
            self._closed = self._steps[remembers_closing]()
        ze.command_list_immediate_append_command_lists_exp(self.lists.ze[0], [batch])
        self.batch.is_open = False

    def retire(self, successor: ZeCommandList | None) -> None:
        """Keep the executed list until the queue is next finished."""
        self._submitted.append(self.open_list())
        self._open = successor
        self._start_generation()

    def open_list(self) -> ZeCommandList:
        if self._open is None:
            self._open = self.take_list()
        return self._open

    def take_list(self) -> ZeCommandList:
        return self.lists.cache.take(self._batch_kind)

    def can_finish(self) -> bool:
        """During a capture a finish does nothing, where an immediate queue's is refused."""
        return not self._steps[is_captured](self, ())

    def synchronize(self) -> None:
        if self._commands:
            self.execute()
        super().synchronize()
        self.queue.ordered_memory.give_back(self.queue.ordered_memory.mark())
        if self._commands:
            self._driver.command_list_reset(self.open_list())
            self._start_generation()
        self._shelve_submitted()

    def is_empty(self) -> bool:
        self._steps[submit_for_emptiness](self.queue)
        return not self._commands and super().is_empty()

    def capture_list(self) -> ZeCommandList:
        return self._steps[batched_capture_list](self)

    def expect_capture(self) -> None:
        self.may_be_capturing = True

    def close(self) -> None:
        self._start_generation()
        for command_list in filter(None, (self._open, *reversed(self._submitted))):
            self.lists.cache.put(self._batch_kind, command_list)
        super().close()

    def _add_to_batch(
        self, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
    ) -> Event | None:
        if self._commands >= _MAX_COMMANDS:
            self.synchronize()
        elif self._closed:
            self.flush()
        target = self.open_list()
        self._commands += self._steps[counts_as_command](work)
        event = self.appender.append(target, work, wait, self._batch_key if want_event else None)
        if event is not None:
            event.batch = self._steps[batch_of](work, self.batch)
        if blocking or work.type in _END_THEIR_BATCH:
            with self.appender.abandoned_on_failure(event):
                (self.synchronize if blocking else self.submit)()
        return event

    def _shelve_submitted(self) -> None:
        for submitted in self._submitted:
            self.lists.cache.put(self._batch_kind, submitted)
        self._submitted.clear()

    def _start_generation(self) -> None:
        self._closed = False
        self._commands = 0
        self.batch.is_open = False
        self.batch = Batch(self.batch.number + 1)


@step
def batches_record_times(queue_profiles: bool) -> bool:
    """A batch's events come from a pool of their own, which must profile if the queue does."""
    return queue_profiles


@step
def counts_as_command(work: Work) -> bool:
    """A batch that counts no command is taken for empty, and is not submitted."""
    return True


@step
def batch_of(work: Work, batch: Batch) -> Batch | None:
    """Return the batch that a wait for the event of `work` must submit."""
    return batch


@step
def append_directly(
    dispatch: Batched, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
) -> Event | None:
    """Put what no regular list can take on the immediate one."""
    key = dispatch.appender.key if want_event else None
    return dispatch.appender.append(dispatch.lists.ze[0], work, wait, key, blocking)


@step
def submit_for_emptiness(queue: Queue) -> None:
    """A program may poll until the queue is empty, and do nothing else."""
    queue.submit_for_poll()


@step
def submit_awaited(dispatch: Batched) -> None:
    """If this fails, the wait or the command that needs the batch must fail too."""
    dispatch.submit()


@step
def submit_at_limit(dispatch: Batched) -> None:
    """A finish runs the batch and frees the lists of all earlier ones."""
    dispatch.synchronize()


@step
def replace_batch(dispatch: Batched) -> None:
    """The executed list is put aside first, as there may be no memory for the next."""
    dispatch.retire(None)
    dispatch.open_list()


@step
def remembers_closing() -> bool:
    """If the driver refuses to run a closed list, later commands must go to another."""
    return True


@step
def is_captured(dispatch: Batched, wait: Sequence[Waited]) -> bool:
    """Whether a command with that wait list is recorded, which only an immediate list can do."""
    if dispatch.will_be_forked(wait):
        dispatch.expect_capture()
        return True
    return dispatch.may_be_capturing and dispatch.lists.first_captures()


@step
def note_captured(work: Work) -> None:
    """What recorded work holds is given back at the next finish, with that of the batches."""


@step
def batched_capture_list(dispatch: Batched) -> ZeCommandList:
    """A batched queue captures on its immediate list."""
    return dispatch.lists.ze[0]
