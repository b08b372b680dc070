"""Queues, and the commands that touch no memory."""

from collections.abc import Callable, Sequence
from typing import Any

from adapter.api.commands import HostTask
from adapter.api.handles import Context, Device, Event, Queue
from adapter.api.types import QueueFlag, QueueInfo, UrError, UrResult
from adapter.contract.records import Role
from adapter.ur.arguments import bits, member, null
from adapter.ur.declaration import OutEvent, UrFunction

_EXCLUSIVE = (
    QueueFlag.PRIORITY_LOW | QueueFlag.PRIORITY_HIGH,
    QueueFlag.SUBMISSION_BATCHED | QueueFlag.SUBMISSION_IMMEDIATE,
)


class Queues:
    @UrFunction("urQueueCreate")
    def queue_create(
        self, context: Context, device: Device, flags: int = 0, *, compute_index: int | None = None
    ) -> Queue:
        """Return a queue, which is in-order unless `flags` says otherwise."""
        return context.create_queue(device, queue_flags(flags), compute_index)

    @UrFunction("urQueueRetain", Role.RETAIN)
    def queue_retain(self, queue: Queue) -> None:
        """Take another reference to the queue."""
        queue.retain()

    @UrFunction("urQueueRelease", Role.RELEASE)
    def queue_release(self, queue: Queue) -> None:
        """Give back a reference to the queue."""
        queue.release()

    @UrFunction("urQueueFlush")
    def queue_flush(self, queue: Queue) -> None:
        """Submit the commands that the queue has held back in a batch."""
        queue.flush()

    @UrFunction("urQueueFinish", Role.FINISH)
    def queue_finish(self, queue: Queue) -> None:
        """Wait until every command of the queue has run."""
        queue.finish()

    @UrFunction("urQueueGetInfo", Role.QUEUE_QUERY)
    def queue_get_info(self, queue: Queue, info: QueueInfo) -> Any:
        """Return one property of the queue, such as whether all its commands have run."""
        match info := member(QueueInfo, info):
            case QueueInfo.CONTEXT:
                return queue.context
            case QueueInfo.DEVICE:
                return queue.device
            case QueueInfo.FLAGS:
                return queue.flags
            case QueueInfo.REFERENCE_COUNT:
                return queue.reference_count()
            case QueueInfo.EMPTY:
                return queue.is_empty()
        raise UrError(UrResult.UNSUPPORTED_ENUMERATION, f"a host queue has no {info.name}")

    @UrFunction("urEnqueueEventsWait", Role.EVENTS_WAIT)
    def enqueue_events_wait(
        self, queue: Queue, wait: Sequence[Event] = (), *, event: bool = False
    ) -> OutEvent:
        """Enqueue a wait for `wait`, or with none for all earlier commands of the queue."""
        return queue.events_wait(wait, event)

    @UrFunction(
        "urEnqueueEventsWaitWithBarrier", Role.BARRIER, also=("urEnqueueEventsWaitWithBarrierExt",)
    )
    def enqueue_events_wait_with_barrier(
        self,
        queue: Queue,
        wait: Sequence[Event] = (),
        *,
        event: bool = False,
        signal: Event | None = None,
    ) -> OutEvent:
        """As `enqueue_events_wait`, and later commands of the queue wait for it.

        In place of a new event, it may `signal` one from `event_create_exp`.
        """
        if signal is None:
            return queue.barrier(wait, event)
        if event:
            raise TypeError("a barrier has one event: give it `signal` or `event`, not both")
        queue.signal(wait, signal)
        return None

    @UrFunction("urEnqueueHostTaskExp", Role.COMMAND)
    def enqueue_host_task_exp(
        self,
        queue: Queue,
        function: Callable[[], object],
        *,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Enqueue a call of `function()`, which may use `host.read` and `host.write`."""
        if function is None:
            raise null("the function")
        return queue.enqueue(HostTask(function), wait, event, False)


def queue_flags(flags: int) -> QueueFlag:
    for pair in _EXCLUSIVE:
        if flags & pair == pair:
            raise UrError(UrResult.INVALID_QUEUE_PROPERTIES, f"{pair.name} exclude each other")
    return bits(QueueFlag, flags)
