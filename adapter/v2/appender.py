"""Puts one command on a driver list, with its event."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from adapter.api.handles import Handle
from adapter.api.types import CommandType, QueueFlag
from adapter.common.failures import on_failure
from adapter.common.imported import ImportedEvent
from adapter.common.work import Work, marker
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.steps import step
from adapter.v2.event import Event, Waited
from l0sim import ZeCommandList, ZeError, ZeResult

if TYPE_CHECKING:
    from adapter.v2.queue import Queue

_SPARE_TIMESTAMPS = 16


class Appender:
    def __init__(self, queue: "Queue") -> None:
        self._queue = queue
        self._driver = queue.context.driver
        self._pool = queue.context.events
        self._steps = queue.context.backend.steps
        profiling = QueueFlag.PROFILING_ENABLE in queue.flags
        self.key = EventKey(EventKind.COUNTER_FOR_ANY_LIST, True, profiling, False, queue.device.ze)
        """That of the events on the queue's immediate lists."""
        self.kept: dict[Handle, None] = {}
        """The kernels and imported events of its commands, until the queue is next finished."""
        self._timestamps: list[Event] = []
        """The events whose timestamps the device may have yet to write."""
        self._timestamps_limit = _SPARE_TIMESTAMPS

    def append(
        self,
        target: ZeCommandList,
        work: Work,
        wait: Sequence[Waited],
        key: EventKey | None,
        blocking: bool = False,
    ) -> Event | None:
        """Append `work` to `target`, with a new event of `key` unless that is None."""
        event, queue = None, self._queue
        if key is not None and isinstance(work.reuses, Event):
            event = work.reuses.reuse_on(queue)
        elif key is not None:
            pooled = self._pool.acquire(key, queue)
            command_type = self._steps[reported_type](pooled, work.type)
            event = Event(queue.context, queue.device, queue, command_type, pooled)
            event.timestamp = work.timestamp
        try:
            imported = self._steps[imports_to_keep](wait) if wait else ()
            for kept in (*work.keeps, *imported):
                if kept not in self.kept:
                    self.kept[kept] = None
                    kept.hold()
            signal = event.ze if event else None
            work.append(target, *work.operands, signal, [other.ze for other in wait])
            if event and event.timestamp is not None:
                self._steps[guard_timestamp](self, event)
            if work.appended:
                work.appended(event)
            if blocking:
                self._driver.command_list_host_synchronize(target)
        except ZeError:
            if event is not None:
                self._steps[abandon_event](event)
            raise
        return event

    def abandoned_on_failure(self, event: Event | None) -> AbstractContextManager[None]:
        """For the rest of an enqueue, whose failure keeps `event` from the program."""
        return nullcontext() if event is None else on_failure(self._steps[abandon_event], event)

    def barrier_work(self) -> Work:
        """An in-order list needs no barrier, except to give the event its times."""
        if self.key.profiling:
            append = self._driver.command_list_append_barrier
            return Work(CommandType.EVENTS_WAIT_WITH_BARRIER, append)
        return marker(self._driver, self._steps[type_of_plain_barrier]())

    def drop_kept(self) -> None:
        kept, self.kept = self.kept, {}
        timestamps, self._timestamps = self._timestamps, []
        for each in (*kept, *timestamps):
            each.drop()

    def keep_until_written(self, event: Event) -> None:
        event.hold()
        self._timestamps.append(event)
        if len(self._timestamps) < self._timestamps_limit:
            return
        # A queue that is never finished must not keep them all.
        poll = self._driver.event_query_status
        written = dict.fromkeys(e for e in self._timestamps if poll(e.ze) is ZeResult.SUCCESS)
        self._timestamps = [each for each in self._timestamps if each not in written]
        self._timestamps_limit = 2 * len(self._timestamps) + _SPARE_TIMESTAMPS
        for each in written:
            each.drop()


@step
def guard_timestamp(appender: Appender, event: Event) -> None:
    """The device writes the timestamp into the event, which must not be reused before that."""
    appender.keep_until_written(event)


@step
def reported_type(pooled: PooledEvent, command_type: CommandType) -> CommandType:
    """Return the type of the command that is given `pooled`, as its event tells it."""
    return command_type


@step
def type_of_plain_barrier() -> CommandType:
    """Return the type of a barrier that is no more than a wait and a signal."""
    return CommandType.EVENTS_WAIT_WITH_BARRIER


@step
def imports_to_keep(wait: Sequence[Waited]) -> Sequence[Handle]:
    """The end of an imported event may destroy or reset what the command has yet to wait for."""
    return [event for event in wait if isinstance(event, ImportedEvent)]


@step
def abandon_event(event: Event) -> None:
    """The program never gets the event of an enqueue that fails, and so cannot release it."""
    event.drop()
