"""Event pools and the host's calls on events."""

from collections.abc import Sequence
from weakref import WeakValueDictionary

from attrs import define, field

from l0sim.checks import rules
from l0sim.checks.arguments import ArgumentCheck
from l0sim.checks.reporting import Reporter
from l0sim.checks.sharing import SharingCheck
from l0sim.core.scheduler import Scheduler
from l0sim.core.units import plural
from l0sim.device.commands import Flag
from l0sim.device.executor import Executor
from l0sim.device.hooks import Hooks
from l0sim.device.objects import (
    Context,
    Event,
    EventKind,
    EventPool,
)
from l0sim.device.registry import Registry
from l0sim.device.topology import Device
from l0sim.device.waiting import FOREVER, Waits
from l0sim.spec.structures import Layout
from l0sim.spec.types import CounterFlag, EventPoolFlag, EventScope, KernelTimestamp, ZeResult
from l0sim.ze.declaration import (
    BY_HAND,
    ON_HOST,
    Descriptor,
    Needs,
    acts,
    creates,
    destroys,
    queries,
)

_SUCCESS = ZeResult.SUCCESS  # To get a member from its enumeration is slow.
_STAMPS_TIMEOUT_NS = 5 * 10**9
_IPC = int(EventPoolFlag.IPC)
_COUNTER_FLAGS = sum(CounterFlag)
_LIST_KINDS = int(CounterFlag.IMMEDIATE | CounterFlag.NON_IMMEDIATE)
_EXCLUSIVE = CounterFlag.IPC | CounterFlag.KERNEL_TIMESTAMP | CounterFlag.KERNEL_MAPPED_TIMESTAMP

_INTERRUPTS = Layout(0x2003C, "interrupt:I&3"), Layout(0x30016, "interrupt:I&3")
"""The standard descriptor and Intel's. Both of their first two modes use an interrupt."""
_POOL_DESC = Descriptor(
    Layout(0x10, "flags:I count:I"), Layout(0x20014, "counter_based:I"), *_INTERRUPTS
)
_EVENT_DESC = Layout(0x11, "index:I signal_scope:I wait_scope:I")
_COUNTER_EVENT = "context device", Descriptor(Layout(0x2003A, "flags:I"), *_INTERRUPTS), ">"


@define(eq=False)
class Events:
    _scheduler: Scheduler
    _executor: Executor
    _waits: Waits
    _registry: Registry
    _hooks: Hooks
    _sharing: SharingCheck
    _check: ArgumentCheck
    _report: Reporter
    _slots: WeakValueDictionary[tuple[EventPool, int], Flag] = field(
        init=False, factory=WeakValueDictionary
    )
    """A slot that nothing can reach is as good as new, and would keep its last command alive."""

    @creates("zeEventPoolCreate", "context", _POOL_DESC, "devices >", needs=Needs.EVERYTHING)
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
        self._check.flags(flags, EventPoolFlag)
        if unknown := int(counter_based or 0) & ~_LIST_KINDS:
            problem = f"was given {unknown:#x}, which is no flag of a counter-based pool"
            self._report(rules.FLAGS_UNDEFINED, problem)
        if counter_based is not None and flags & _IPC:
            problem = "was given IPC, which a counter-based pool cannot be"
            self._report.refuse(rules.CB_FLAGS, ZeResult.UNSUPPORTED_FEATURE, problem)
        counter_flags = 0 if counter_based is None else counter_based or CounterFlag.IMMEDIATE
        kind = EventKind(context, int(flags), int(counter_flags), interrupt, tuple(devices))
        return self._registry.add(EventPool(kind, count), context)

    @destroys("zeEventPoolDestroy")
    def event_pool_destroy(self, pool: EventPool) -> None:
        """Destroy a pool, which must outlive its events."""
        self._registry.remove(pool)

    @queries("zeEventPoolGetFlags", "pool >I", c_only=True)
    def event_pool_get_flags(self, pool: EventPool) -> int:
        """Return its `EventPoolFlag` bits."""
        return pool.event_kind.flags

    @queries("zeEventPoolGetContextHandle", c_only=True)
    def event_pool_get_context_handle(self, pool: EventPool) -> Context:
        """Return the context that it was made in."""
        return pool.context

    @creates("zeEventCreate", "pool", _EVENT_DESC, ">", needs=ON_HOST | Needs.RESOURCES)
    def event_create(
        self, pool: EventPool, index: int, signal_scope: int = 0, wait_scope: int = 0
    ) -> Event:
        """Return an unsignalled event, or a complete one if the pool is counter-based.

        Caches are not modelled. A signal scope only makes an appended signal or reset a barrier.
        """
        if not 0 <= index < pool.count:
            problem = f"asked for index {index} of {pool}, which has {plural(pool.count, 'slot')}"
            self._report.refuse(rules.POOL_INDEX_RANGE, ZeResult.INVALID_ARGUMENT, problem)
        if occupant := pool.occupants.get(index):
            problem = f"took index {index} of {pool}, which {occupant} still has"
            self._report(
                rules.POOL_INDEX_ALIAS, problem, "They now share one state.", about=[occupant]
            )
        scopes = int(signal_scope) | int(wait_scope)
        self._check.flags(scopes, EventScope)
        kind = pool.event_kind
        # The slot outlives its event, so a late signal of the old one reaches the new one.
        if kind.flags & _IPC:
            flag = pool.shared_slots.setdefault(index, Flag(None))
        else:
            flag = self._slots.setdefault((pool, index), Flag(None))
        may_become_counter = not kind.flags & _IPC
        event = flag.owner = Event(kind, pool, index, flag, may_become_counter, scopes=scopes)
        event.has_signal_scope = bool(signal_scope)
        if not pool.is_imported:
            flag.is_set = bool(kind.counter_flags)
            flag.source = flag.cleared_by = None
            flag.timer, flag.awaited, flag.failed_polls = None, False, 0
        pool.occupants[index] = event
        pool.events[event] = None
        return self._registry.add(event, pool.context)

    @creates("zexCounterBasedEventCreate2", *_COUNTER_EVENT, needs=Needs.EVERYTHING)
    @creates("zeEventCounterBasedCreate", *_COUNTER_EVENT, needs=Needs.EVERYTHING, c_only=True)
    def counter_based_event_create2(
        self, context: Context, device: Device, flags: int, interrupt: bool = False
    ) -> Event:
        """Return a complete counter-based event that has no pool.

        `flags` are `CounterFlag` bits. With neither kind of list among them, IMMEDIATE is meant.
        """
        self._check.not_null(device)
        flags = int(flags)
        if unknown := flags & ~_COUNTER_FLAGS:
            problem = f"was given {unknown:#x}, which is no CounterFlag"
            self._report.refuse(rules.FLAGS_UNDEFINED, ZeResult.INVALID_ENUMERATION, problem)
        if len(clash := _EXCLUSIVE & flags) > 1:
            problem = f"was given {clash.name}, of which an event can have only one"
            self._report.refuse(rules.CB_FLAGS, ZeResult.INVALID_ARGUMENT, problem)
        if not flags & _LIST_KINDS:
            flags |= CounterFlag.IMMEDIATE.value
        # The four bits above the kinds of list are a pool's flags, in the same order.
        kind = EventKind(context, flags >> 2 & 0xF, flags, interrupt, (device,))
        flag = Flag(None, is_set=True)
        event = flag.owner = Event(kind, None, 0, flag, may_become_counter=False)
        return self._registry.add(event, context)

    @destroys("zeEventDestroy")
    def event_destroy(self, event: Event) -> None:
        """Destroy an event, which frees its slot in its pool."""
        self._registry.remove(event)
        pool = event.pool
        if pool is None:
            return
        del pool.events[event]
        if pool.occupants.get(event.slot) is event:
            del pool.occupants[event.slot]
        if not pool.events:
            # An emptied dict keeps its size, and an adapter may leak pools by the thousand.
            pool.events, pool.occupants = {}, {}

    @queries("zeEventGetEventPool", c_only=True)
    def event_get_event_pool(self, event: Event) -> EventPool | None:
        """Return its pool, if it has one."""
        return event.pool

    @queries("zeEventGetCounterBasedFlags", "event >I", c_only=True)
    def event_get_counter_based_flags(self, event: Event) -> int:
        """Return its `CounterFlag` bits, which are 0 unless it is counter-based."""
        return event.event_kind.counter_flags

    @acts("zeEventHostSignal")
    def event_host_signal(self, event: Event) -> None:
        """Signal an event from the host. A counter-based one is refused."""
        if event.acts_as_counter:
            why = "an in-order immediate list made" if event.implicit_counter else "is"
            problem = f"was given {event}, which {why} counter-based"
            self._report.refuse(rules.CB_HOST_SIGNAL, ZeResult.UNSUPPORTED_FEATURE, problem)
        if self._sharing.pedantic:
            self._sharing.host_using(event, waits=False)
        event.seen_by_host = True
        self._executor.set_flag(event.flag, None)

    @acts("zeEventHostReset")
    def event_host_reset(self, event: Event) -> None:
        """Make an event unsignalled. A counter-based one is refused."""
        if event.event_kind.counter_flags:
            problem = f"was given {event}, which is counter-based"
            self._report.refuse(rules.CB_HOST_RESET, ZeResult.UNSUPPORTED_FEATURE, problem)
        if self._sharing.pedantic:
            self._sharing.host_using(event, waits=False)
        event.signalled_in = None
        for hook in self._hooks.resetting:
            hook(event)
        if event.implicit_counter:
            # Waiters copied the counter and its value, so the reset does not reach them.
            event.flag = event.slot_flag
            event.implicit_counter = False
        event.flag.is_set = event.flag.awaited = event.seen_by_host = False
        event.flag.timer = None
        event.flag.cleared_by = self._scheduler.current.call or self._scheduler.caller()

    @acts("zeEventHostSynchronize", "event timeout_ns:Q")
    def event_host_synchronize(self, event: Event, timeout_ns: int = FOREVER) -> ZeResult:
        """Wait for an event's signal. Return NOT_READY if the timeout comes first."""
        if event.captured is not None:
            problem = f"waited for {event}, which is captured in {event.captured.branch.graph}"
            self._report.refuse(rules.GRAPH_HOST_SYNC, ZeResult.GRAPH_CAPTURE_UNSUPPORTED, problem)
        if self._sharing.pedantic:
            self._sharing.host_using(event, waits=True)
        flag = event.flag
        if not self._waits.for_flag(flag, timeout_ns):
            return ZeResult.NOT_READY
        event.seen_by_host = event.flag is flag and flag.is_set
        return _SUCCESS

    @acts("zeEventQueryStatus")
    def event_query_status(self, event: Event) -> ZeResult:
        """Return SUCCESS if the event is signalled, and else NOT_READY."""
        if self._sharing.pedantic:
            self._sharing.host_using(event, waits=True)
        if not self._waits.poll(event.flag):
            return ZeResult.NOT_READY
        event.seen_by_host = True
        return _SUCCESS

    @acts("zeEventQueryKernelTimestamp", BY_HAND)
    def event_query_kernel_timestamp(self, event: Event) -> KernelTimestamp | None:
        """Return when the signalling command ran, or None for NOT_READY.

        A counter-based event has stamps of its own for each signal. The driver waits up to five
        seconds for those, and keeps them until the next signal is appended.
        """
        if not event.takes_timestamps:
            self._report(rules.TS_NO_FLAG, f"was given {event}, which records no timestamps")
        flag = event.flag
        if self._sharing.pedantic and (not flag.is_set or (flag.source and not flag.source.seen)):
            self._report(rules.TS_EARLY, f"was given {event}, which the host has not waited for")
        if event.takes_timestamps and event.acts_as_counter:
            is_ready = self._waits.for_flag(flag, _STAMPS_TIMEOUT_NS)
        else:
            is_ready = self.event_query_status(event) is _SUCCESS
        return flag.stamps if is_ready else None
