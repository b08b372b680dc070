"""Queues, and what every enqueue shares."""

from collections.abc import Callable, Sequence
from typing import Any

from adapter.api.base import LISTS, UrBase, entry
from adapter.api.commands import Command, HostTask
from adapter.api.handles import Context, Device, Event, Queue
from adapter.api.types import QueueFlag, QueueInfo, UrError, UrResult
from adapter.contract import rules

OutEvent = Event | Any
"""The command's event if the caller asked for one, else None. `Any` spares callers a check."""

_Marker = Callable[[Sequence[Event], bool], Event | None]
"""A queue's method for a command that only orders others."""

_EXCLUSIVE = (
    QueueFlag.PRIORITY_LOW | QueueFlag.PRIORITY_HIGH,
    QueueFlag.SUBMISSION_BATCHED | QueueFlag.SUBMISSION_IMMEDIATE,
)


class QueueCalls(UrBase):
    @entry("urQueueCreate")
    def queue_create(
        self, context: Context, device: Device, flags: int = 0, *, compute_index: int | None = None
    ) -> Queue:
        """Return a queue, which is in-order unless `flags` says otherwise."""
        self._check(context, Context)
        self._check(device, Device)
        return self._hand_out(context.create_queue(device, self._flags(flags), compute_index))

    @entry("urQueueRetain")
    def queue_retain(self, queue: Queue) -> None:
        self._retain(queue, Queue)

    @entry("urQueueRelease")
    def queue_release(self, queue: Queue) -> None:
        self._release(queue, Queue)

    @entry("urQueueFlush")
    def queue_flush(self, queue: Queue) -> None:
        self._check(queue, Queue)
        queue.flush()

    @entry("urQueueFinish")
    def queue_finish(self, queue: Queue) -> None:
        self._check(queue, Queue)
        promises = self._promises.of_queue(queue)
        queue.finish()
        self._promises.require(rules.WAIT_RETURNED_EARLY, self._call, "{call} returned", promises)

    @entry("urQueueGetInfo")
    def queue_get_info(self, queue: Queue, info: QueueInfo) -> Any:
        self._check(queue, Queue)
        match info := self._member(QueueInfo, info):
            case QueueInfo.CONTEXT:
                return queue.context
            case QueueInfo.DEVICE:
                return queue.device
            case QueueInfo.FLAGS:
                return queue.flags
            case QueueInfo.REFERENCE_COUNT:
                return queue.reference_count()
            case QueueInfo.EMPTY:
                promises = self._promises.of_queue(queue)
                if empty := queue.is_empty():
                    claim = "{call} said EMPTY"
                    self._promises.require(rules.COMPLETE_TOO_EARLY, self._call, claim, promises)
                return empty
        raise UrError(UrResult.UNSUPPORTED_ENUMERATION, f"a host queue has no {info.name}")

    @entry("urEnqueueEventsWait")
    def enqueue_events_wait(
        self, queue: Queue, wait: Sequence[Event] = (), *, event: bool = False
    ) -> OutEvent:
        """Enqueue a wait for `wait`, or with none for all earlier commands of the queue."""
        self._check_enqueue(queue, wait)
        return self._enqueue(queue, queue.events_wait, wait, event)

    @entry("urEnqueueEventsWaitWithBarrier")
    def enqueue_events_wait_with_barrier(
        self, queue: Queue, wait: Sequence[Event] = (), *, event: bool = False
    ) -> OutEvent:
        """As `enqueue_events_wait`, and later commands of the queue wait for it."""
        self._check_enqueue(queue, wait)
        return self._enqueue(queue, queue.barrier, wait, event)

    @entry("urEnqueueHostTaskExp")
    def enqueue_host_task_exp(
        self,
        queue: Queue,
        function: Callable[[], object],
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Enqueue a call of `function()`, which may use `host.read` and `host.write`."""
        self._check_enqueue(queue, wait)
        if function is None:
            raise UrError(UrResult.INVALID_NULL_POINTER, "the function is null")
        return self._enqueue(queue, HostTask(function), wait, event)

    def _flags(self, flags: int) -> QueueFlag:
        for pair in _EXCLUSIVE:
            if flags & pair == pair:
                raise UrError(UrResult.INVALID_QUEUE_PROPERTIES, f"{pair.name} exclude each other")
        return self._bits(QueueFlag, flags)

    def _check_enqueue(self, queue: Queue, wait: Sequence[Event]) -> None:
        self._check(queue, Queue)
        if not isinstance(wait, LISTS):
            raise TypeError(f"{self._call.function} wants a list of events, not {wait!r}")
        for event in wait:
            if event is None:
                raise UrError(UrResult.INVALID_EVENT_WAIT_LIST, "the wait list holds a null event")
            self._check(event, Event)

    def _enqueue(
        self,
        queue: Queue,
        command: Command | _Marker,
        wait: Sequence[Event],
        want_event: bool,
        blocking: bool = False,
    ) -> OutEvent:
        """Give the adapter a command, and hold it to what UR promises of that."""
        call, promises, promise = self._call, self._promises, None
        if self._checks:
            covers_queue = not (wait or isinstance(command, Command))
            promise = promises.begin(call, queue, wait, covers_queue)
        try:
            if isinstance(command, Command):
                event = queue.enqueue(command, wait, want_event, blocking)
            else:
                event = command(wait, want_event)
        except BaseException:
            promises.abandon(call)
            raise
        if promise is not None:
            promises.commit(call, queue, promise, event, covers_queue, wait)
            if blocking:
                claim = f"{call.function}({queue}, blocking) returned"
                promises.require(rules.BLOCKING_RETURNED_EARLY, call, claim, (promise,))
        return event and self._ledger.hand_out(event, call)
