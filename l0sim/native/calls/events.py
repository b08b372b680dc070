"""Event pools and events."""

from l0sim.device.objects import Context, Event, EventPool
from l0sim.device.topology import Device
from l0sim.native.calls.base import CallsBase, answers, passes, serves, uncounted
from l0sim.spec import layouts
from l0sim.spec.types import ZeResult
from l0sim.ze.driver import Driver

_INTERRUPT_MODES = 0b11

passes("zeEventPoolDestroy", "pool", Driver.event_pool_destroy)
passes("zeEventDestroy", "event", Driver.event_destroy)
passes("zeEventHostSignal", "event", Driver.event_host_signal)
passes("zeEventHostReset", "event", Driver.event_host_reset)
passes("zeEventHostSynchronize", "event u64", Driver.event_host_synchronize)
passes("zeEventQueryStatus", "event", Driver.event_query_status)


class EventCalls(CallsBase):
    @serves("zeEventPoolCreate", "context ptr [device] >handle")
    def pool_create(self, context: Context, desc: int, devices: list[Device]) -> EventPool:
        flags, count = self._process.unpack(desc, layouts.POOL_DESC)
        counter = self._process.find(desc, layouts.COUNTER_POOL_DESC)
        counter_flags = None if counter is None else counter.flags
        interrupt = self._wants_interrupts(desc)
        return self._ze.event_pool_create(context, count, flags, devices, counter_flags, interrupt)

    @serves("zeEventCreate", "pool ptr >handle")
    def event_create(self, pool: EventPool, desc: int) -> Event:
        return self._ze.event_create(pool, *self._process.unpack(desc, layouts.EVENT_DESC))

    @serves("zexCounterBasedEventCreate2", "context device ptr >handle")
    def intel_counter_based_create(self, context: Context, device: Device, desc: int) -> Event:
        return self._ze.counter_based_event_create2(context, device, *self._counter_desc(desc))

    @answers("zeEventCounterBasedCreate", "context device ptr >handle")
    def counter_based_create(self, context: Context, device: Device, desc: int) -> Event:
        create = uncounted(Driver.counter_based_event_create2)
        return create(self._ze, context, device, *self._counter_desc(desc))

    @serves("zeEventQueryKernelTimestamp", "event ptr")
    def query_kernel_timestamp(self, event: Event, result: int) -> ZeResult:
        span = self._ze.event_query_kernel_timestamp(event)
        if span is None:
            return ZeResult.NOT_READY
        self._process.write(result, layouts.KERNEL_TIMESTAMP.body.pack(*span, *span))
        return ZeResult.SUCCESS

    @answers("zeEventGetEventPool", "event >handle")
    def get_pool(self, event: Event) -> EventPool | None:
        return event.pool

    @answers("zeEventPoolGetFlags", "pool >u32")
    def pool_get_flags(self, pool: EventPool) -> int:
        return pool.event_kind.flags

    @answers("zeEventGetCounterBasedFlags", "event >u32")
    def get_counter_based_flags(self, event: Event) -> int:
        return event.event_kind.counter_flags

    def _counter_desc(self, desc: int) -> tuple[int, bool]:
        """Intel's descriptor and the standard one differ only in their type."""
        flags = self._process.unpack(desc, layouts.COUNTER_EVENT_DESC).flags
        return flags, self._wants_interrupts(desc)

    def _wants_interrupts(self, desc: int) -> bool:
        find = self._process.find
        mode = find(desc, layouts.INTEL_SYNC_MODE_DESC) or find(desc, layouts.SYNC_MODE_DESC)
        return bool(mode and mode.flags & _INTERRUPT_MODES)
