"""Appending to a list, and the commands that only synchronize."""

from collections.abc import Callable, Sequence

import numpy as np

from l0sim.checks import rules
from l0sim.device.commands import Access, Flag, Op
from l0sim.device.memory import Pointer
from l0sim.device.objects import CommandList, Event
from l0sim.spec.types import CounterFlag, ZeResult
from l0sim.ze.base import entry
from l0sim.ze.capture import CaptureCalls

_IMMEDIATE = int(CounterFlag.IMMEDIATE)
_NON_IMMEDIATE = int(CounterFlag.NON_IMMEDIATE)


class AppendCalls(CaptureCalls):
    @entry("zeCommandListAppendBarrier")
    def command_list_append_barrier(
        self, command_list: CommandList, signal: Event | None = None, wait: Sequence[Event] = ()
    ) -> None:
        """Append a barrier. As in the driver, it is a full one even with a wait list."""
        op = Op("barrier", self._costs.control_ns, after_all=True)
        self._append(command_list, op, signal, wait)

    @entry("zeCommandListAppendWaitOnEvents")
    def command_list_append_wait_on_events(
        self, command_list: CommandList, events: Sequence[Event]
    ) -> None:
        self._append(command_list, Op("wait", self._costs.control_ns), None, events)

    @entry("zeCommandListAppendSignalEvent")
    def command_list_append_signal_event(self, command_list: CommandList, event: Event) -> None:
        """Append a signal. On an out-of-order list it may overtake earlier work."""
        self._require(event)
        self._append(command_list, Op("signal", self._costs.control_ns), event, ())

    @entry("zeCommandListAppendEventReset")
    def command_list_append_event_reset(self, command_list: CommandList, event: Event) -> None:
        self._require(event)
        if event.event_kind.counter_flags:
            problem = f"was given {event}, which is counter-based"
            self._refuse(rules.CB_APPEND_RESET, ZeResult.INVALID_ARGUMENT, problem)
        event.may_become_counter = event.implicit_counter = False
        event.reset_on_device = True
        op = Op("reset", self._costs.control_ns, handles=(event,), resets=event.flag)
        self._append(command_list, op, None, ())

    @entry("zeCommandListAppendWriteGlobalTimestamp")
    def command_list_append_write_global_timestamp(
        self,
        command_list: CommandList,
        destination: Pointer,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a write of the device's ticks, as eight little-endian bytes."""
        timer = self._profile.timer

        def write() -> None:
            ticks = self._scheduler.now_ns // timer.tick_ns % (1 << timer.global_bits)
            destination.view(8)[:] = np.frombuffer(ticks.to_bytes(8, "little"), np.uint8)

        op = Op("timestamp", self._costs.control_ns, after_all=True)
        if self._set_accesses(op, Access(destination, 8, True)):
            op.effect = write
        self._append(command_list, op, signal, wait)

    @entry("zeCommandListAppendHostFunction")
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
            self._refuse(rules.HANDLE_NULL, ZeResult.INVALID_NULL_POINTER, "was given no function")
        cost_ns = self._costs.host_wake_ns + self._costs.control_ns
        op = Op("host function", cost_ns, is_work=True, on_host=True, after_all=True)
        op.effect = function
        self._append(command_list, op, signal, wait)

    @entry("zeCommandListImmediateAppendCommandListsExp")
    def command_list_immediate_append_command_lists_exp(
        self,
        command_list: CommandList,
        lists: Sequence[CommandList],
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        stream = self._own_stream(command_list)
        self._check_executable(lists, command_list)
        self._check_events(command_list, signal, wait)
        self._append(command_list, Op("wait", 0), None, wait)
        if command_list.branch and command_list.can_capture:
            self._capture_lists(command_list.branch, lists)
        else:
            self._execute(stream, lists)
        self._append(command_list, Op("barrier", 0, after_all=True), signal, ())

    def _set_accesses(self, op: Op, *accesses: Access) -> bool:
        """Give `op` its accesses. If one is out of bounds, report it and return False."""
        for access in accesses:
            if access.pointer is None:
                result = ZeResult.INVALID_NULL_POINTER
                self._refuse(rules.HANDLE_NULL, result, "was given a null pointer")
        for access in accesses:
            if problem := access.pointer.fault(access.size):
                self._report(rules.MEM_ACCESS, problem, f"The {op.kind} moves no bytes.")
                return False
        op.accesses = accesses
        return True

    def _append(
        self, command_list: CommandList, op: Op, signal: Event | None, wait: Sequence[Event]
    ) -> None:
        self._check_events(command_list, signal, wait)
        if command_list.closed:
            problem = f"appended to {command_list}, which is closed"
            self._report(rules.LIST_APPEND_CLOSED, problem, f"The {op.kind} will never run.")
            return
        if self._report.checks:
            self._sharing.appending(command_list, op, signal, wait)
        op.call = self._scheduler.caller()
        op.home = command_list
        op.after_all |= command_list.in_order
        if self._captures and self._would_capture(command_list, wait):
            self._capture(command_list, op, signal, wait)
            return
        costs = self._costs
        added_ns = costs.append_in_order_ns if command_list.in_order else 0
        if wait:
            op.waits = self._bind_waits(command_list, wait)
            added_ns += len(wait) * costs.append_wait_ns
            for event in wait:
                op.waits_on_pool |= not (event.event_kind.counter_flags or event.implicit_counter)
        if signal is not None:
            added_ns += costs.append_signal_ns
            self._bind_signal(command_list, op, signal)
        for hook in self._hooks.appended:
            hook(op)
        stream = command_list.stream
        if stream is None:
            events = [*wait, signal] if signal else wait
            op.handles = (*op.handles, *(e for e in events if not e.event_kind.counter_flags))
            command_list.ops.append(op)
        else:
            command = self._executor.submit(stream, op)
            if op.is_work and not (op.on_host or op.on_cpu):
                added_ns += (op.engine or stream.engine).admit(command)
        # Spent last, so that no other thread runs between the checks and the append.
        if added_ns:
            self._scheduler.spend(added_ns)
        if stream is not None and command_list.synchronous:
            self._waits.for_stream(stream)

    def _check_events(
        self, command_list: CommandList, signal: Event | None, wait: Sequence[Event]
    ) -> None:
        if wait:
            self._require(*wait)
            self._require_alive(wait)
        if self._captures:
            self._check_capture(command_list, signal, wait)
        if signal is None or not signal.event_kind.counter_flags:
            return
        if not command_list.in_order:
            problem = f"would signal counter-based {signal} from out-of-order {command_list}"
            self._refuse(rules.CB_OUT_OF_ORDER, ZeResult.INVALID_ARGUMENT, problem)
        regular = command_list.stream is None
        if not signal.event_kind.counter_flags & (_NON_IMMEDIATE if regular else _IMMEDIATE):
            kind = "regular" if regular else "immediate"
            problem = f"would signal {signal} from {command_list}, but it is not for {kind} lists"
            self._refuse(rules.CB_LIST_KIND, ZeResult.INVALID_ARGUMENT, problem)

    def _bind_waits(self, command_list: CommandList, events: Sequence[Event]) -> list[Flag]:
        """A waiter keeps the flag that each event has now, whatever is bound to it later."""
        if command_list.stream is None:
            for event in events:
                event.may_become_counter = event.implicit_counter = False
            return [event.flag for event in events]
        return [
            event.flag
            for event in events
            # An immediate list omits the waits that the host already knows to be over.
            if not (event.seen_by_host and event.flag.is_set and not event.reset_on_device)
        ]

    def _bind_signal(self, command_list: CommandList, op: Op, event: Event) -> None:
        regular = command_list.stream is None
        if event.event_kind.counter_flags:
            event.flag = Flag(event)
            event.seen_by_host = False
            op.rearms_signal = regular
        elif regular or not command_list.in_order:
            event.may_become_counter = event.implicit_counter = False
        elif event.may_become_counter:
            event.implicit_counter = True
            event.seen_by_host = False
            # Earlier waiters poll the slot, so it stays the target until they have passed.
            flag = event.flag
            if flag.is_set or flag.setters or not (flag.waiters or flag.users.first()):
                event.flag = Flag(event)
        op.signal_event = event
        op.signal = event.flag
