"""v2's events. There is one only where the program asked for it."""

from typing import TYPE_CHECKING

from adapter.api import handles
from adapter.api.types import CommandType, ProfilingInfo, UrError, UrResult
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.imported import ImportedEvent, is_signalled, queue_handle
from adapter.common.profiling import recorded_ns, span_ns
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.steps import step
from l0sim import Pointer, ZeEvent

if TYPE_CHECKING:
    from adapter.v2.queue import Queue


class Batch:
    """What events know of their batch. Unlike its queue, it lives as long as they do."""

    is_open = True
    """Until the driver has taken it."""

    def __init__(self, number: int) -> None:
        self.number = number
        """Its place among the batches of its queue."""


class Event(handles.Event):
    """It holds neither its queue nor its dependencies, and may be reused while it is pending."""

    context: Context
    queue: "Queue | None"
    """None for a reusable one that no barrier has been given yet."""
    batch: Batch | None = None
    timestamp: Pointer | None = None
    _recorded_ns = 0

    def __init__(
        self,
        context: Context,
        device: Device,
        queue: "Queue | None",
        command_type: CommandType,
        pooled: PooledEvent,
    ) -> None:
        self.queue = queue
        self.context = context
        self.device = device
        self.type = command_type
        self.pooled = pooled
        self.ze = pooled.ze
        self.context.hold()

    def reuse_on(self, queue: "Queue") -> "Event":
        """Return it as a new event would be, with a reference for the caller."""
        self.queue, self.device, self.batch = queue, queue.device, None
        self.hold()
        return self

    def ensure_submitted(self) -> None:
        if self.batch is not None:
            self.context.backend.steps[submit_batch](self, self.batch)

    def command_queue(self) -> handles.Queue | None:
        return self.context.backend.steps[queue_handle](self.queue)

    def is_complete(self) -> bool:
        steps = self.context.backend.steps
        if self.batch is not None:
            steps[submit_polled](self, self.batch)
        return steps[is_signalled](self.context.driver, self.ze)

    def time_ns(self, moment: ProfilingInfo) -> int:
        device = self.context.backend.steps[device_of](self)
        if self.timestamp is not None:
            if not self._recorded_ns and self.is_complete():
                self._recorded_ns = recorded_ns(device, self.timestamp)
            return self._recorded_ns
        if self.queue is None:
            raise UrError(UrResult.PROFILING_INFO_NOT_AVAILABLE, f"no barrier has signalled {self}")
        if not self.pooled.key.profiling:
            reason = f"{self.queue} was made without PROFILING_ENABLE, or ignores that flag"
            raise UrError(UrResult.PROFILING_INFO_NOT_AVAILABLE, reason)
        if moment in (ProfilingInfo.COMMAND_QUEUED, ProfilingInfo.COMMAND_SUBMIT):
            return 0
        start_ns, end_ns = span_ns(self.context.driver, device, self.ze)
        return start_ns if moment is ProfilingInfo.COMMAND_START else end_ns

    def native(self) -> ZeEvent:
        self.context.backend.steps[prepare_export](self)
        return self.ze

    def destroy(self) -> None:
        self.context.events.release(
            self.pooled, self.context if self.reusable else self.queue, False
        )
        self.context.drop()


Waited = Event | ImportedEvent


def reusable_event(context: Context, device: Device, profiling: bool) -> Event:
    if not context.backend.steps[has_reusable_events]():
        handles.unsupported("reusable events")
    key = EventKey(EventKind.COUNTER_FOR_ANY_LIST, True, profiling, False, device.ze)
    pooled = context.events.acquire(key, context)
    return Event(context, device, None, CommandType.EVENTS_WAIT_WITH_BARRIER, pooled)


@step
def has_reusable_events() -> bool:
    """Whether the program can make an event for barriers to signal."""
    return True


@step
def submit_batch(event: Event, batch: Batch) -> None:
    """The batch knows if it is still open, as the event's queue may be gone."""
    if batch.is_open and event.queue:
        event.queue.submit_batch(batch)


@step
def submit_polled(event: Event, batch: Batch) -> None:
    """A program may poll until the event is complete, and do nothing else."""
    if batch.is_open and event.queue:
        event.queue.submit_for_poll()


@step
def prepare_export(event: Event) -> None:
    """The program may wait for a native handle in ways that the adapter does not see."""
    event.ensure_submitted()


@step
def device_of(event: Event) -> Device:
    """The event knows it, as its queue may be gone."""
    return event.device
