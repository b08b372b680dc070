"""Waiting for events, and asking about them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from adapter.api.commands import Timestamp
from adapter.api.handles import Backend, Context, Device, Event, Queue
from adapter.api.types import (
    EventInfo,
    EventStatus,
    ExecutionInfo,
    ProfilingInfo,
    UrError,
    UrResult,
)
from adapter.contract.callbacks import CallbackCheck
from adapter.contract.records import Role
from adapter.ur.arguments import member, null
from adapter.ur.declaration import OutEvent, UrFunction


class Events:
    def __init__(self, backend: Backend, callbacks: CallbackCheck) -> None:
        self._backend = backend
        self._callbacks = callbacks

    @UrFunction("urEventCreateExp", Role.EVENT_CREATION)
    def event_create_exp(
        self, context: Context, device: Device, *, profiling: bool = False
    ) -> Event:
        """Return a reusable event, which is complete until a barrier is given it. v1 has none."""
        return context.create_event(device, profiling)

    @UrFunction("urEventRetain", Role.RETAIN)
    def event_retain(self, event: Event) -> None:
        """Take another reference to the event."""
        event.retain()

    @UrFunction("urEventRelease", Role.RELEASE)
    def event_release(self, event: Event) -> None:
        """Give back a reference to the event."""
        event.release()

    @UrFunction("urEventWait", Role.WAIT, logged={"events": "phEventWaitList"})
    def event_wait(self, events: Sequence[Event]) -> None:
        """Wait until the commands of all those events have run."""
        if not events:
            raise UrError(UrResult.INVALID_VALUE, "the event list is empty")
        self._backend.wait(events)

    @UrFunction("urEventGetInfo", Role.EVENT_QUERY)
    def event_get_info(self, event: Event, info: EventInfo) -> Any:
        """Return one property of the event, such as its `EventStatus`."""
        match member(EventInfo, info):
            case EventInfo.COMMAND_QUEUE:
                return event.command_queue()
            case EventInfo.CONTEXT:
                return event.context
            case EventInfo.COMMAND_TYPE:
                return event.type
            case EventInfo.REFERENCE_COUNT:
                return event.reference_count()
        return EventStatus.COMPLETE if event.is_complete() else EventStatus.SUBMITTED

    @UrFunction("urEventGetProfilingInfo", Role.TIME_QUERY)
    def event_get_profiling_info(self, event: Event, info: ProfilingInfo) -> int:
        """Return a time in nanoseconds on the device's clock."""
        return event.time_ns(member(ProfilingInfo, info))

    @UrFunction("urEventSetCallback", logged={"status": "execStatus"})
    def event_set_callback(
        self, event: Event, status: ExecutionInfo, notify: Callable[[], object]
    ) -> None:
        """Have `notify()` called once the command has reached `status`. v1 and v2 refuse this."""
        if notify is None:
            raise null("the callback")
        if member(ExecutionInfo, status) is ExecutionInfo.QUEUED:
            raise UrError(UrResult.UNSUPPORTED_ENUMERATION, "every event starts as QUEUED")
        self._callbacks.register(event, status, notify, partial(event.set_callback, status))

    @UrFunction("urEnqueueTimestampRecordingExp", Role.COMMAND)
    def enqueue_timestamp_recording_exp(
        self, queue: Queue, *, blocking: bool = False, wait: Sequence[Event] = ()
    ) -> OutEvent:
        """Return an event whose profiling times are the moment at which the device reached it."""
        return queue.enqueue(Timestamp(), wait, True, blocking)
