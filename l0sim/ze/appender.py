"""The way of every append: its checks and its events, then a list's ops, a stream or a graph."""

from collections.abc import Sequence

from attrs import define

from l0sim.checks import rules
from l0sim.checks.arguments import ArgumentCheck
from l0sim.checks.reporting import Reporter
from l0sim.checks.sharing import SharingCheck
from l0sim.core.scheduler import Scheduler
from l0sim.device.commands import Command, Flag, Op
from l0sim.device.executor import Executor
from l0sim.device.hooks import Hooks
from l0sim.device.memory import Access
from l0sim.device.objects import CommandList, Event
from l0sim.device.waiting import Waits
from l0sim.profiles.schema import Costs
from l0sim.spec.types import CounterFlag, ZeResult
from l0sim.ze.capture import Captures

_IMMEDIATE = int(CounterFlag.IMMEDIATE)
_NON_IMMEDIATE = int(CounterFlag.NON_IMMEDIATE)


def _makes_counters(command_list: CommandList) -> bool:
    return command_list.device.profile.driver.implicit_counter_events


@define(eq=False)
class Appender:
    _costs: Costs
    _scheduler: Scheduler
    _executor: Executor
    _waits: Waits
    _hooks: Hooks
    _captures: Captures
    _sharing: SharingCheck
    _check: ArgumentCheck
    _report: Reporter

    def set_accesses(self, op: Op, *accesses: Access) -> bool:
        """Give `op` its accesses. If one is out of bounds, report it and return False."""
        for access in accesses:
            if access.pointer is None:
                result = ZeResult.INVALID_NULL_POINTER
                self._report.refuse(rules.HANDLE_NULL, result, "was given a null pointer")
        for access in accesses:
            pointer, size = access.pointer, access.size
            allocation = pointer.allocation
            is_suspect = allocation.freed or allocation.mappings or not pointer.fits(size)
            if is_suspect and (problem := pointer.fault(size, access.writes)):
                if not self.is_reported(op, access):
                    outcome = f"The {op.kind} moves no bytes."
                    self._report(rules.MEM_ACCESS, problem, outcome, about=[pointer])
                return False
        op.accesses = accesses
        return True

    def is_reported(self, culprit: Op | Command, access: Access) -> bool:
        """Whether a check that knows the program's blocks has taken up an unsound access."""
        return any(hook(culprit, access) for hook in self._hooks.misplaced)

    def append(
        self, command_list: CommandList, op: Op, signal: Event | None, wait: Sequence[Event]
    ) -> None:
        if wait or self._captures.open or (signal and signal.event_kind.counter_flags):
            self.check_events(command_list, signal, wait)
        if command_list.closed:
            problem = f"appended to {command_list}, which is closed"
            self._report(rules.LIST_APPEND_CLOSED, problem, f"The {op.kind} will never run.")
            return
        if self._report.checks:
            self._sharing.appending(command_list, op, signal, wait)
        scheduler = self._scheduler
        op.call = scheduler.current.call or scheduler.caller()
        op.home = command_list
        op.after_all |= command_list.in_order
        if signal is not None:
            op.is_stamped = signal.takes_timestamps
            signal.signalled_in = command_list
        if self._captures.open and self._captures.would_take(command_list, wait):
            self._captures.take(command_list, op, signal, wait)
            return
        costs = self._costs
        added_ns = costs.append_in_order_ns if command_list.in_order else 0
        if wait:
            op.waits = self._bind_waits(command_list, wait)
            added_ns += len(wait) * costs.append_wait_ns
            for event in wait:  # `acts_as_counter`, inlined.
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
                engine = op.engine or stream.engine
                added_ns += engine.admit(command, stream, command.submitted_ns, self._hooks.held_up)
        # Spent last, so that no other thread runs between the checks and the append.
        if scheduler.now_ns + added_ns < scheduler.quiet_until_ns:
            scheduler.now_ns += added_ns  # The quiet case of `spend`, inlined.
        elif added_ns:
            scheduler.spend(added_ns)
        if stream is not None and command_list.synchronous:
            self._waits.for_streams(stream)

    def set_signal(self, command_list: CommandList, op: Op, signal: Event | None) -> None:
        """Have an op that is in a regular list signal another event, or none."""
        self.check_events(command_list, signal, ())
        op.signal = op.signal_event = None
        op.rearms_signal = False
        op.is_stamped = signal is not None and signal.takes_timestamps
        if signal is not None:
            self._bind_signal(command_list, op, signal)
            signal.signalled_in = command_list

    def set_waits(self, command_list: CommandList, op: Op, wait: Sequence[Event]) -> None:
        """The same for the events that it waits for."""
        self.check_events(command_list, None, wait)
        op.waits = self._bind_waits(command_list, wait)

    def check_events(
        self, command_list: CommandList, signal: Event | None, wait: Sequence[Event]
    ) -> None:
        if wait:
            self._check.not_null(*wait)
            self._check.alive(wait)
        if self._captures.open:
            self._captures.check_events(command_list, signal, wait)
        if signal is None or not signal.event_kind.counter_flags:
            return
        if not command_list.in_order:
            problem = f"would signal counter-based {signal} from out-of-order {command_list}"
            self._report.refuse(
                rules.CB_OUT_OF_ORDER, ZeResult.INVALID_ARGUMENT, problem, about=[signal]
            )
        regular = command_list.stream is None
        if not signal.event_kind.counter_flags & (_NON_IMMEDIATE if regular else _IMMEDIATE):
            kind = "regular" if regular else "immediate"
            problem = f"would signal {signal} from {command_list}, but it is not for {kind} lists"
            self._report.refuse(
                rules.CB_LIST_KIND, ZeResult.INVALID_ARGUMENT, problem, about=[signal]
            )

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
        elif event.may_become_counter and _makes_counters(command_list):
            event.implicit_counter = True
            event.seen_by_host = False
            # Earlier waiters poll the slot, so it stays the target until they have passed.
            flag = event.flag
            if flag.is_set or flag.setters or not (flag.waiters or flag.users):
                event.flag = Flag(event)
        op.signal_event = event
        op.signal = event.flag
