"""Waiting for events, and asking about them."""

from collections.abc import Sequence
from typing import Any

from adapter.api.base import LISTS, entry
from adapter.api.commands import Timestamp
from adapter.api.handles import Event, Queue
from adapter.api.queues import OutEvent, QueueCalls
from adapter.api.types import EventInfo, EventStatus, ProfilingInfo, UrError, UrResult
from adapter.contract import rules


class EventCalls(QueueCalls):
    @entry("urEventRetain")
    def event_retain(self, event: Event) -> None:
        self._retain(event, Event)

    @entry("urEventRelease")
    def event_release(self, event: Event) -> None:
        self._release(event, Event)

    @entry("urEventWait")
    def event_wait(self, events: Sequence[Event]) -> None:
        if events is None:
            raise UrError(UrResult.INVALID_NULL_POINTER, "the event list is null")
        if not isinstance(events, LISTS):
            raise TypeError(f"urEventWait wants a list of events, such as [{events}]")
        if not events:
            raise UrError(UrResult.INVALID_VALUE, "the event list is empty")
        for event in events:
            self._check(event, Event)
        promises = self._promises.of_events(events) if self._checks else ()
        self._backend.wait(events)
        if promises:
            claim = "{call} returned"
            self._promises.require(rules.WAIT_RETURNED_EARLY, self._call, claim, promises)

    @entry("urEventGetInfo")
    def event_get_info(self, event: Event, info: EventInfo) -> Any:
        self._check(event, Event)
        match self._member(EventInfo, info):
            case EventInfo.COMMAND_QUEUE:
                return self._promises.events.check_queue(self._call, event, event.command_queue())
            case EventInfo.CONTEXT:
                return event.context
            case EventInfo.COMMAND_TYPE:
                return event.type
            case EventInfo.REFERENCE_COUNT:
                return event.reference_count()
        promises = self._promises.of_events((event,))
        if not event.is_complete():
            return EventStatus.SUBMITTED
        claim = "{call} said COMPLETE"
        self._promises.require(rules.COMPLETE_TOO_EARLY, self._call, claim, promises)
        return EventStatus.COMPLETE

    @entry("urEventGetProfilingInfo")
    def event_get_profiling_info(self, event: Event, info: ProfilingInfo) -> int:
        """Return a time in nanoseconds on the device's clock."""
        self._check(event, Event)
        time_ns = event.time_ns(info := self._member(ProfilingInfo, info))
        if info < ProfilingInfo.COMMAND_START:
            return time_ns
        return self._promises.events.check_time(self._call, event, time_ns)

    @entry("urEnqueueTimestampRecordingExp")
    def enqueue_timestamp_recording_exp(
        self, queue: Queue, *, blocking: bool = False, wait: Sequence[Event] = ()
    ) -> OutEvent:
        """Return an event whose profiling times are the moment at which the device reached it."""
        self._check_enqueue(queue, wait)
        return self._enqueue(queue, Timestamp(), wait, True, blocking)
