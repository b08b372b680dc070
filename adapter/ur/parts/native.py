"""Native handles: the driver's objects under UR's, in both directions."""

from adapter.api.handles import Context, Device, Event, NativeQueue, Queue
from adapter.api.types import NativeProperties, UrError, UrResult
from adapter.contract.records import Role
from adapter.ur.declaration import UrFunction
from adapter.ur.parts.queues import queue_flags
from l0sim import ZeContext, ZeDevice, ZeEvent


class NativeHandles:
    """Getting a native handle never passes on its ownership."""

    @UrFunction("urDeviceGetNativeHandle")
    def device_get_native_handle(self, device: Device) -> ZeDevice:
        """Return the driver's device."""
        return device.native()

    @UrFunction("urContextGetNativeHandle")
    def context_get_native_handle(self, context: Context) -> ZeContext:
        """Return the driver's context."""
        return context.native()

    @UrFunction("urEventGetNativeHandle")
    def event_get_native_handle(self, event: Event) -> ZeEvent:
        """Return a driver event that is signalled when the event's command has run."""
        return event.native()

    @UrFunction("urEventCreateWithNativeHandle", Role.EVENT_IMPORT)
    def event_create_with_native_handle(
        self, native: ZeEvent | None, context: Context, properties: NativeProperties | None = None
    ) -> Event:
        """Return an event with no queue. For a null `native` it is a new, signalled one."""
        if not isinstance(native, ZeEvent | None):
            raise TypeError(f"urEventCreateWithNativeHandle wants a driver event, not {native!r}")
        return context.import_event(native, properties)

    @UrFunction("urQueueGetNativeHandle", Role.QUEUE_EXPORT)
    def queue_get_native_handle(self, queue: Queue) -> NativeQueue:
        """Return an immediate list, or for a batched queue of v1 a command queue."""
        return queue.native()

    @UrFunction("urQueueCreateWithNativeHandle")
    def queue_create_with_native_handle(
        self,
        native: NativeQueue,
        context: Context,
        device: Device,
        properties: NativeProperties | None = None,
        flags: int = 0,
    ) -> Queue:
        """Return a queue that runs its commands on the driver's list or queue `native`."""
        if native is None:
            raise UrError(UrResult.INVALID_NULL_HANDLE, "the native queue is null")
        if not isinstance(native, NativeQueue):
            raise TypeError(
                f"urQueueCreateWithNativeHandle wants a driver list or queue, not {native!r}"
            )
        owned = properties is not None and properties.owned
        return context.import_queue(native, device, queue_flags(flags), owned)
