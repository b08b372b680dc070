"""Native handles: the driver's objects under UR's, in both directions."""

from adapter.api.base import entry
from adapter.api.handles import Context, Device, Event, NativeQueue, Queue
from adapter.api.queues import QueueCalls
from adapter.api.types import NativeProperties, UrError, UrResult
from l0sim import ZeContext, ZeDevice, ZeEvent


class NativeCalls(QueueCalls):
    """Getting a native handle never passes on its ownership."""

    @entry("urDeviceGetNativeHandle")
    def device_get_native_handle(self, device: Device) -> ZeDevice:
        self._check(device, Device)
        return device.native()

    @entry("urContextGetNativeHandle")
    def context_get_native_handle(self, context: Context) -> ZeContext:
        self._check(context, Context)
        return context.native()

    @entry("urEventGetNativeHandle")
    def event_get_native_handle(self, event: Event) -> ZeEvent:
        self._check(event, Event)
        return event.native()

    @entry("urEventCreateWithNativeHandle")
    def event_create_with_native_handle(
        self, native: ZeEvent | None, context: Context, properties: NativeProperties | None = None
    ) -> Event:
        """Return an event with no queue. For a null `native` it is a new, signalled one."""
        self._check(context, Context)
        if not isinstance(native, ZeEvent | None):
            raise TypeError(f"urEventCreateWithNativeHandle wants a driver event, not {native!r}")
        event = self._hand_out(context.import_event(native, properties))
        if native is not None:
            self._promises.imported[event] = native
        return event

    @entry("urQueueGetNativeHandle")
    def queue_get_native_handle(self, queue: Queue) -> NativeQueue:
        """Return an immediate list, or for a batched queue of v1 a command queue."""
        self._check(queue, Queue)
        # From here on the program may end a capture without UR's knowledge.
        self._promises.capture.begun.pop(queue, None)
        return queue.native()

    @entry("urQueueCreateWithNativeHandle")
    def queue_create_with_native_handle(
        self,
        native: NativeQueue,
        context: Context,
        device: Device,
        properties: NativeProperties | None = None,
        flags: int = 0,
    ) -> Queue:
        self._check(context, Context)
        self._check(device, Device)
        if native is None:
            raise UrError(UrResult.INVALID_NULL_HANDLE, "the native queue is null")
        if not isinstance(native, NativeQueue):
            raise TypeError(f"{self._call.function} wants a driver list or queue, not {native!r}")
        owned = properties is not None and properties.owned
        return self._hand_out(context.import_queue(native, device, self._flags(flags), owned))
