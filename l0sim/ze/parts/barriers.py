"""The commands that order others: barriers, events, timestamps and host functions."""

from collections.abc import Callable, Sequence
from functools import partial

from attrs import define

from l0sim.checks import rules
from l0sim.checks.arguments import ArgumentCheck
from l0sim.checks.reporting import Reporter
from l0sim.core.scheduler import Scheduler
from l0sim.device.clock import DeviceClock
from l0sim.device.commands import Op
from l0sim.device.host_functions import run_host_function
from l0sim.device.memory import Access, Pointer
from l0sim.device.objects import CommandList, Event
from l0sim.spec.types import KernelTimestamp, ZeResult
from l0sim.ze.appender import Appender
from l0sim.ze.cpu_copies import note_barrier, note_wait
from l0sim.ze.declaration import BY_HAND, EVENTS, appends

STAMPS_BYTES = len(KernelTimestamp(0, 0).packed())


def _control_ns(command_list: CommandList) -> int:
    return command_list.device.profile.costs.control_ns


def _drains(command_list: CommandList, event: Event) -> bool:
    """Whether the driver writes the event by a flush, which waits for the list's earlier work.

    A copy engine has no other way. See `appendSignalEvent` in the driver's cmdlist_hw.inl.
    """
    return command_list.ordinal != 0 or event.has_signal_scope or event.takes_timestamps


@define(eq=False)
class Barriers:
    _host_wake_ns: int
    _scheduler: Scheduler
    _clock: DeviceClock
    _appender: Appender
    _check: ArgumentCheck
    _report: Reporter

    @appends("zeCommandListAppendBarrier")
    @appends("zeCommandListAppendMemoryRangesBarrier", "command_list - - -", EVENTS, c_only=True)
    def command_list_append_barrier(
        self, command_list: CommandList, signal: Event | None = None, wait: Sequence[Event] = ()
    ) -> None:
        """Append a barrier. As in the driver, it is a full one even with a wait list."""
        op = Op("barrier", _control_ns(command_list), after_all=True)
        self._appender.append(command_list, op, signal, wait)
        note_barrier(command_list, signal, wait)

    @appends("zeCommandListAppendWaitOnEvents")
    def command_list_append_wait_on_events(
        self, command_list: CommandList, events: Sequence[Event]
    ) -> None:
        """Append a wait, which holds back every later command of the list."""
        op = Op("wait", _control_ns(command_list))
        self._appender.append(command_list, op, None, events)
        note_wait(command_list, events)

    @appends("zeCommandListAppendSignalEvent")
    def command_list_append_signal_event(self, command_list: CommandList, event: Event) -> None:
        """Append a signal, which follows all earlier commands as a barrier does.

        It may overtake them only on an out-of-order compute list, if its event has neither a
        signal scope nor timestamps.
        """
        self._check.not_null(event)
        op = Op("signal", _control_ns(command_list), after_all=_drains(command_list, event))
        self._appender.append(command_list, op, event, ())
        if event.event_kind.counter_flags:
            note_barrier(command_list, event, ())

    @appends("zeCommandListAppendEventReset")
    def command_list_append_event_reset(self, command_list: CommandList, event: Event) -> None:
        """Append a reset. It follows what a signal would, and ends before later commands start."""
        self._check.not_null(event)
        if event.event_kind.counter_flags:
            problem = f"was given {event}, which is counter-based"
            self._report.refuse(
                rules.CB_APPEND_RESET, ZeResult.INVALID_ARGUMENT, problem, about=[event]
            )
        event.may_become_counter = event.implicit_counter = False
        event.reset_on_device = True
        op = Op("reset", _control_ns(command_list), handles=(event,), resets=event.flag)
        op.after_all = _drains(command_list, event)
        self._appender.append(command_list, op, None, ())

    @appends("zeCommandListAppendWriteGlobalTimestamp", "command_list destination[8]", EVENTS)
    def command_list_append_write_global_timestamp(
        self,
        command_list: CommandList,
        destination: Pointer,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a write of the device's ticks, as eight little-endian bytes."""

        def write() -> None:
            ticks = command_list.device.profile.timer.global_ticks(self._clock.now_ns)
            destination.store(ticks.to_bytes(8, "little"))

        op = Op("timestamp", _control_ns(command_list), after_all=True)
        if self._appender.set_accesses(op, Access(destination, 8, True)):
            op.effect = write
        self._appender.append(command_list, op, signal, wait)

    @appends("zeCommandListAppendQueryKernelTimestamps", BY_HAND)
    def command_list_append_query_kernel_timestamps(
        self,
        command_list: CommandList,
        destinations: Sequence[tuple[Event, Pointer]],
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a write of each event's four stamps, as they are by then, to its destination."""
        events = [event for event, _ in destinations]
        self._check.alive(events)
        for event in events:
            if not event.takes_timestamps:
                self._report(rules.TS_NO_FLAG, f"was given {event}, which records no timestamps")

        def write() -> None:
            for event, pointer in destinations:
                pointer.store(event.flag.stamps.packed())

        cost_ns = command_list.device.profile.costs.kernel_ns
        op = Op("timestamp query", cost_ns, is_work=True, handles=events)
        accesses = (Access(pointer, STAMPS_BYTES, True) for _, pointer in destinations)
        if self._appender.set_accesses(op, *accesses):
            op.effect = write
        self._appender.append(command_list, op, signal, wait)

    @appends("zeCommandListAppendHostFunction", BY_HAND)
    def command_list_append_host_function(
        self,
        command_list: CommandList,
        function: Callable[[], object],
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a call of `function`, after all earlier commands and before all later ones.

        It may use `Host.read` and `Host.write`. A call that takes simulated time, as every driver
        call does, raises `RuntimeError` in it. An exception that leaves it ends the run.
        """
        if function is None:
            self._report.refuse(
                rules.HANDLE_NULL, ZeResult.INVALID_NULL_POINTER, "was given no function"
            )
        cost_ns = self._host_wake_ns + _control_ns(command_list)  # Assumed.
        op = Op("host function", cost_ns, is_work=True, on_host=True, after_all=True)
        op.late_effect = partial(run_host_function, self._scheduler, function)
        self._appender.append(command_list, op, signal, wait)
