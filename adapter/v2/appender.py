"""Puts one command on a driver list, with its event."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from adapter.api.handles import Handle
from adapter.api.types import CommandType, QueueFlag
from adapter.common.imported import ImportedEvent
from adapter.common.work import Work, marker
from adapter.pooling.keys import EventKey, EventKind
from adapter.v2.event import Event, Waited
from l0sim import ZeCommandList, ZeError

if TYPE_CHECKING:
    from adapter.v2.queue import Queue


class Appender:
    def __init__(self, queue: "Queue") -> None:
        self._queue = queue
        self._driver = queue.context.driver
        self._pool = queue.context.events
        profiling = QueueFlag.PROFILING_ENABLE in queue.flags
        self.key = EventKey(EventKind.COUNTER_FOR_ANY_LIST, True, profiling, False, queue.device.ze)
        """That of the events on the queue's immediate lists."""
        self._kept: dict[Handle, None] = {}
        """The kernels and imported events of its commands, until the queue is next finished."""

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
            event = Event(
                queue.context, queue.device, queue, work.type, self._pool.acquire(key, queue)
            )
            event.timestamp = work.timestamp
        try:
            for kept in (*work.keeps, *(e for e in wait if isinstance(e, ImportedEvent))):
                if kept not in self._kept:
                    self._kept[kept] = None
                    kept.hold()
            signal = event.ze if event else None
            work.append(target, *work.operands, signal, [other.ze for other in wait])
            if work.appended:
                work.appended(event)
            if blocking:
                self._driver.command_list_host_synchronize(target)
        except ZeError:
            if event is not None:
                event.drop()
            raise
        return event

    def barrier_work(self) -> Work:
        """An in-order list needs no barrier, except to give the event its times."""
        if self.key.profiling:
            append = self._driver.command_list_append_barrier
            return Work(CommandType.EVENTS_WAIT_WITH_BARRIER, append)
        return marker(self._driver, CommandType.EVENTS_WAIT)

    def drop_kept(self) -> None:
        kept, self._kept = self._kept, {}
        for each in kept:
            each.drop()
