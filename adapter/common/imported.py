"""Events that came in through a native handle."""

from adapter.api import handles
from adapter.api.types import CommandType, NativeProperties, ProfilingInfo, UrError, UrResult
from adapter.common.context import Context
from adapter.common.failures import on_failure
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.steps import step
from l0sim import Driver, ZeEvent, ZeResult

KEY_WITH_TIMESTAMPS = EventKey(EventKind.REGULAR, True, True, False, None)
"""Upstream's key for the event of a null handle: one that has no queue takes timestamps."""


@step
def signalled_key() -> EventKey:
    """Return the key of the events that stand for a null handle. The host signals them."""
    return EventKey(EventKind.REGULAR, True, False, False, None)


@step
def is_signalled(driver: Driver, event: ZeEvent) -> bool:
    """The driver's error, such as the loss of the device, is no answer, and is passed on."""
    return driver.event_query_status(event) is ZeResult.SUCCESS


@step
def end_owned_event(driver: Driver, event: ZeEvent) -> None:
    """The program has left the driver's event to the adapter."""
    driver.event_destroy(event)


@step
def owns_native_event(properties: NativeProperties | None) -> bool:
    """The properties of an import are optional."""
    return properties is not None and properties.owned


@step
def queue_handle(queue: handles.Queue | None) -> handles.Queue | None:
    """Return what the program is told of an event's queue."""
    return queue


class ImportedEvent(handles.Event):
    """It belongs to no queue, and only the driver can say whether it is complete."""

    context: Context
    type = CommandType.NATIVE_EVENT

    def __init__(
        self, context: Context, ze: ZeEvent, owned: bool, pooled: PooledEvent | None = None
    ) -> None:
        self.context = context
        self.ze = ze
        self.always_complete = pooled is not None
        """One made for a null handle is, unless the program gets at its driver event."""
        self._owned = owned
        self._pooled = pooled
        context.hold()

    def command_queue(self) -> handles.Queue | None:
        return self.context.backend.steps[queue_handle](None)

    def is_complete(self) -> bool:
        return self.context.backend.steps[is_signalled](self.context.driver, self.ze)

    def time_ns(self, moment: ProfilingInfo) -> int:
        raise UrError(UrResult.PROFILING_INFO_NOT_AVAILABLE, f"{self} has no queue")

    def native(self) -> ZeEvent:
        self.always_complete = False
        return self.ze

    def destroy(self) -> None:
        if self._pooled is not None:
            self.context.events.release(self._pooled, self.context, False)
        elif self._owned:
            self.context.backend.steps[end_owned_event](self.context.driver, self.ze)
        self.context.drop()


def import_event(
    context: Context,
    native: ZeEvent | None,
    properties: NativeProperties | None,
    kind: type[ImportedEvent] = ImportedEvent,
    key: EventKey | None = None,
) -> ImportedEvent:
    """Wrap the program's driver event, or for a null handle one of `key` that is signalled."""
    if native is not None:
        return kind(context, native, context.backend.steps[owns_native_event](properties))
    pooled = context.events.acquire(key or context.backend.steps[signalled_key](), context)
    with on_failure(context.events.release, pooled, context, False):
        context.driver.event_host_signal(pooled.ze)
    return kind(context, pooled.ze, False, pooled)
