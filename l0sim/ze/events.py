"""Event pools and the host's calls on events."""

from collections.abc import Sequence

from l0sim.checks import rules
from l0sim.device.commands import Flag
from l0sim.device.objects import Context, Event, EventKind, EventPool
from l0sim.device.topology import Device
from l0sim.device.waiting import FOREVER
from l0sim.spec.types import CounterFlag, EventPoolFlag, EventScope, KernelTimestamp, ZeResult
from l0sim.ze.base import DriverBase, entry

_TIMESTAMP_FLAGS = int(EventPoolFlag.KERNEL_TIMESTAMP | EventPoolFlag.KERNEL_MAPPED_TIMESTAMP)
_SUCCESS = ZeResult.SUCCESS  # To get a member from its enumeration is slow.
_IPC = int(EventPoolFlag.IPC)
_COUNTER_FLAGS = sum(CounterFlag)
_LIST_KINDS = int(CounterFlag.IMMEDIATE | CounterFlag.NON_IMMEDIATE)
_EXCLUSIVE = CounterFlag.IPC | CounterFlag.KERNEL_TIMESTAMP | CounterFlag.KERNEL_MAPPED_TIMESTAMP


class EventCalls(DriverBase):
    @entry("zeEventPoolCreate")
    def event_pool_create(
        self,
        context: Context,
        count: int,
        flags: int = EventPoolFlag.HOST_VISIBLE,
        devices: Sequence[Device] = (),
        counter_based: int | None = None,
        interrupt: bool = False,
    ) -> EventPool:
        """Return a pool for `devices`, or for all.

        `counter_based` holds the `CounterFlag` bits of that extension, where 0 means IMMEDIATE.
        """
        if count <= 0:
            self._report(rules.POOL_COUNT, f"made a pool of {count} events")
        self._check_flags(flags, EventPoolFlag)
        if unknown := int(counter_based or 0) & ~_LIST_KINDS:
            problem = f"was given {unknown:#x}, which is no flag of a counter-based pool"
            self._report(rules.FLAGS_UNDEFINED, problem)
        if counter_based is not None and flags & _IPC:
            problem = "was given IPC, which a counter-based pool cannot be"
            self._refuse(rules.CB_FLAGS, ZeResult.UNSUPPORTED_FEATURE, problem)
        counter_flags = 0 if counter_based is None else counter_based or CounterFlag.IMMEDIATE
        kind = EventKind(context, int(flags), int(counter_flags), interrupt, tuple(devices))
        return self._create(EventPool(kind, count), context)

    @entry("zeEventPoolDestroy")
    def event_pool_destroy(self, pool: EventPool) -> None:
        self._destroy(pool)

    @entry("zeEventCreate")
    def event_create(
        self, pool: EventPool, index: int, signal_scope: int = 0, wait_scope: int = 0
    ) -> Event:
        """Return an unsignalled event, or a complete one if the pool is counter-based.

        Caches are not modelled, so the scopes have no effect.
        """
        if not 0 <= index < pool.count:
            problem = f"asked for index {index} of {pool}, which has {pool.count} slots"
            self._refuse(rules.POOL_INDEX_RANGE, ZeResult.INVALID_ARGUMENT, problem)
        if occupant := pool.occupants.get(index):
            problem = f"took index {index} of {pool}, which {occupant} still has"
            self._report(rules.POOL_INDEX_ALIAS, problem, "They now share one state.")
        scopes = int(signal_scope) | int(wait_scope)
        self._check_flags(scopes, EventScope)
        kind = pool.event_kind
        # The slot outlives its event, so a late signal of the old one reaches the new one.
        flag = pool.slots.get(index)
        if flag is None:
            flag = pool.slots[index] = Flag(None)
        may_become_counter = self._profile.driver.implicit_counter_events and not kind.flags & _IPC
        event = flag.owner = Event(kind, pool, index, flag, may_become_counter, scopes=scopes)
        flag.is_set = bool(kind.counter_flags)
        flag.source = flag.cleared_by = None
        flag.span_ns = (0, 0)
        pool.occupants[index] = event
        pool.events[event] = None
        return self._create(event, pool.context)

    @entry("zexCounterBasedEventCreate2")
    def counter_based_event_create2(
        self, context: Context, device: Device, flags: int, interrupt: bool = False
    ) -> Event:
        """Return a complete counter-based event that has no pool.

        `flags` are `CounterFlag` bits. With neither kind of list among them, IMMEDIATE is meant.
        """
        self._require(device)
        flags = int(flags)
        if unknown := flags & ~_COUNTER_FLAGS:
            problem = f"was given {unknown:#x}, which is no CounterFlag"
            self._refuse(rules.FLAGS_UNDEFINED, ZeResult.INVALID_ENUMERATION, problem)
        if len(clash := _EXCLUSIVE & flags) > 1:
            problem = f"was given {clash.name}, of which an event can have only one"
            self._refuse(rules.CB_FLAGS, ZeResult.INVALID_ARGUMENT, problem)
        if not flags & _LIST_KINDS:
            flags |= CounterFlag.IMMEDIATE.value
        # The four bits above the kinds of list are a pool's flags, in the same order.
        kind = EventKind(context, flags >> 2 & 0xF, flags, interrupt, (device,))
        flag = Flag(None, is_set=True)
        event = flag.owner = Event(kind, None, 0, flag, may_become_counter=False)
        return self._create(event, context)

    @entry("zeEventDestroy")
    def event_destroy(self, event: Event) -> None:
        self._destroy(event)
        pool = event.pool
        if pool is None:
            return
        del pool.events[event]
        if pool.occupants.get(event.slot) is event:
            del pool.occupants[event.slot]

    @entry("zeEventHostSignal")
    def event_host_signal(self, event: Event) -> None:
        if event.event_kind.counter_flags or event.implicit_counter:
            why = "an in-order immediate list made" if event.implicit_counter else "is"
            problem = f"was given {event}, which {why} counter-based"
            self._refuse(rules.CB_HOST_SIGNAL, ZeResult.UNSUPPORTED_FEATURE, problem)
        if self._sharing.pedantic:
            self._sharing.host_using(event, waits=False)
        event.seen_by_host = True
        self._executor.set_flag(event.flag, None)

    @entry("zeEventHostReset")
    def event_host_reset(self, event: Event) -> None:
        if event.event_kind.counter_flags:
            problem = f"was given {event}, which is counter-based"
            self._refuse(rules.CB_HOST_RESET, ZeResult.UNSUPPORTED_FEATURE, problem)
        if self._sharing.pedantic:
            self._sharing.host_using(event, waits=False)
        event.signalled_in = None
        for hook in self._hooks.resetting:
            hook(event)
        if event.implicit_counter and event.pool:
            # Waiters copied the counter and its value, so the reset does not reach them.
            span_ns = event.flag.span_ns
            event.flag = event.pool.slots[event.slot]
            event.flag.span_ns = span_ns
            event.implicit_counter = False
        event.flag.is_set = event.flag.awaited = event.seen_by_host = False
        event.flag.cleared_by = self._scheduler.caller()

    @entry("zeEventHostSynchronize")
    def event_host_synchronize(self, event: Event, timeout_ns: int = FOREVER) -> ZeResult:
        if event.captured is not None:
            problem = f"waited for {event}, which is captured in {event.captured.branch.graph}"
            self._refuse(rules.GRAPH_HOST_SYNC, ZeResult.GRAPH_CAPTURE_UNSUPPORTED, problem)
        return self._wait(event, timeout_ns)

    @entry("zeEventQueryStatus")
    def event_query_status(self, event: Event) -> ZeResult:
        return self._wait(event, 0)

    @entry("zeEventQueryKernelTimestamp")
    def event_query_kernel_timestamp(self, event: Event) -> KernelTimestamp | None:
        """Return when the signalling command ran, or None for NOT_READY."""
        if not event.event_kind.flags & _TIMESTAMP_FLAGS:
            self._report(rules.TS_NO_FLAG, f"was given {event}, which records no timestamps")
        flag = event.flag
        if self._sharing.pedantic and (not flag.is_set or (flag.source and not flag.source.seen)):
            self._report(rules.TS_EARLY, f"was given {event}, which the host has not waited for")
        # A reset is assumed to leave the old stamps readable, as UR's fix 8840488c1 reports.
        has_old_stamps = flag.cleared_by is not None and any(flag.span_ns)
        if self._wait(event, 0) is ZeResult.NOT_READY and not has_old_stamps:
            return None
        timer = self._profile.timer
        start, end = (time_ns // timer.tick_ns for time_ns in event.flag.span_ns)
        wrap = 1 << timer.kernel_bits
        # No real command fits inside one tick, and callers read equal stamps as a full wrap.
        return KernelTimestamp(start % wrap, max(end, start + 1) % wrap)

    def _wait(self, event: Event, timeout_ns: int) -> ZeResult:
        if self._sharing.pedantic:
            self._sharing.host_using(event, waits=True)
        flag = event.flag
        if not self._waits.for_flag(flag, timeout_ns):
            return ZeResult.NOT_READY
        event.seen_by_host = event.flag is flag and flag.is_set
        return _SUCCESS
