"""When a call tells the program that work is done, that work is ordered before the host.

Each UR command makes a promise: the driver work appended during its call, and the promises that
UR says come first. The device knows what the host has really waited for, so luck with timing
never passes the check.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import cast

from attrs import define, field

from adapter.api.handles import CommandBuffer, Event, Handle, Queue
from adapter.api.types import QueueFlag
from adapter.contract.capture import CaptureCheck
from adapter.contract.events import EventCheck
from adapter.contract.ordering import OrderCheck
from adapter.contract.promise import Promise
from l0sim import Call, Machine, Op, Rule, ZeEvent, format_bytes

__all__ = ["Promise", "PromiseCheck"]

_OUT_OF_ORDER = int(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)
_BARRIERS = ("urEnqueueEventsWaitWithBarrier", "urEnqueueEventsWaitWithBarrierExt")
_SINGLE_COMMANDS = frozenset(
    {
        "urEnqueueUSMFill",
        "urEnqueueUSMMemcpy",
        "urEnqueueKernelLaunch",
        "urEnqueueKernelLaunchWithArgsExp",
    }
)


@define
class _Recording:
    """The work in a command buffer, and the promise of its latest execution."""

    ops: list[Op] = field(factory=list)
    execution: Promise | None = None


@define
class _Frontier:
    """The promises of a queue that no later one of it is known to cover."""

    out_of_order: bool
    promises: list[Promise] = field(factory=list)
    barrier: Promise | None = None
    limit: int = 8

    def keep_after(self, turn: int) -> None:
        if self.promises and self.promises[-1].turn > turn:
            self.promises = [promise for promise in self.promises if promise.turn > turn]
        else:
            self.promises.clear()

    def add(self, promise: Promise) -> None:
        self.promises.append(promise)
        if len(self.promises) > self.limit:
            self.promises = [other for other in self.promises if not other.is_over]
            self.limit = 2 * len(self.promises) + 8


class _Frontiers(dict[Queue, _Frontier]):
    def __missing__(self, queue: Queue) -> _Frontier:
        frontier = self[queue] = _Frontier(bool(int(queue.flags) & _OUT_OF_ORDER))
        return frontier


class PromiseCheck:
    """Follows a program's commands, and hands each to the checks on order, events and capture."""

    def __init__(self, machine: Machine, after_the_fact: bool = False) -> None:
        """With `after_the_fact`, each call is known only once it has returned, as in a log."""
        self._after_the_fact = after_the_fact
        self.order = OrderCheck(machine)
        self.events = EventCheck(machine)
        self.capture = CaptureCheck(machine.findings, machine.checks)
        self.imported: dict[Event, ZeEvent] = {}
        self._findings = machine.findings
        self._scheduler = machine.scheduler
        self._turn = 0
        self._open: dict[Call, Promise] = {}
        self._recording: dict[Call, _Recording] = {}
        self._frontiers = _Frontiers()
        self._recordings: defaultdict[CommandBuffer, _Recording] = defaultdict(_Recording)
        if machine.checks:
            machine.hooks.captured.append(self._note_capture)
            machine.hooks.appended.append(self._note_op)

    def begin(self, call: Call, queue: Queue, wait: Sequence[Event], covers_queue: bool) -> Promise:
        """Start a command. It follows only the commands whose calls have already returned."""
        frontier = self._frontiers[queue]
        after = [earlier for earlier in self.of_events(wait) if not earlier.settled] if wait else []
        if covers_queue or not frontier.out_of_order:
            for earlier in frontier.promises:
                if not earlier.settled:
                    after.append(earlier)
        promise = self._open[call] = Promise(call, queue, self._scheduler.now_ns, self._turn, after)
        if frontier.barrier and not (frontier.barrier.settled or covers_queue):
            promise.barrier = frontier.barrier
        return promise

    def abandon(self, call: Call) -> None:
        self._open.pop(call, None)
        self._recording.pop(call, None)

    def commit(
        self,
        call: Call,
        queue: Queue,
        promise: Promise,
        event: Event | None,
        covers_queue: bool,
        wait: Sequence[Event] = (),
    ) -> None:
        del self._open[call]
        is_barrier = call.function in _BARRIERS
        if self._after_the_fact:
            for op in promise.ops:
                if op.latest is not None and not op.latest.ended:
                    self.order.watch(op, promise)
        if event is not None:
            # An events-wait for the whole queue may be done by the host, with no op of its own.
            has_signal = is_barrier or not covers_queue
            self.events.bind(event, promise, has_signal and not self._after_the_fact)
        if len(promise.ops) != 1 and call.function in _SINGLE_COMMANDS and not self._after_the_fact:
            self.order.require_single(promise)
        if queue in self.capture.begun:
            self.capture.require_recorded(promise)
        if self.imported:
            for awaited in wait:
                if awaited in self.imported:
                    self.order.require_awaited(promise, awaited, self.imported[awaited])
        if promise.captured:
            # It went into a graph, so it orders nothing that runs now.
            promise.settle()
            return
        frontier = self._frontiers[queue]
        if covers_queue or not frontier.out_of_order:
            # A command of another thread that returned meanwhile is not covered.
            frontier.keep_after(promise.turn)
        if is_barrier and frontier.out_of_order:
            frontier.barrier = promise
        promise.turn = self._turn = self._turn + 1
        frontier.add(promise)

    def record(self, call: Call, command_buffer: CommandBuffer) -> None:
        """Take the work appended during `call`, until `abandon`, as part of a command buffer."""
        self._recording[call] = self._recordings[command_buffer]

    def before_execution(self, command_buffer: CommandBuffer) -> None:
        """Its ops will speak of the next execution. The driver's rules judge any overlap."""
        if previous := self._recordings[command_buffer].execution:
            previous.ops = []

    def after_execution(self, command_buffer: CommandBuffer, call: Call) -> None:
        """Make the promise of `call`, which has just been committed, cover the recorded work."""
        recording, promises = (
            self._recordings[command_buffer],
            self.of_queue(cast(Queue, call.subject)),
        )
        if promises and promises[-1].call is call:
            recording.execution = promises[-1]
            recording.execution.ops = [*recording.execution.ops, *recording.ops]

    def of_events(self, events: Sequence[Event]) -> list[Promise]:
        promises = []
        for event in events:
            if promise := self.events.bindings.get(event):
                promises.append(promise)
        return promises

    def of_queue(self, queue: Queue) -> list[Promise]:
        return list(self._frontiers[queue].promises)

    def forget(self, handle: Handle) -> None:
        """Drop what is kept for a handle that the program no longer holds."""
        if isinstance(handle, Event):
            self.events.forget(handle)
            self.imported.pop(handle, None)
        elif isinstance(handle, Queue):
            self._frontiers.pop(handle, None)
            self.capture.forget(handle)
        elif isinstance(handle, CommandBuffer):
            self._recordings.pop(handle, None)

    def unfinished(self, promises: Iterable[Promise]) -> list[Call]:
        """Return the calls behind the work that the host is not ordered after, newest first."""
        pending = list(promises)
        visited = set(pending)
        calls: dict[Call, None] = {}
        while pending:
            promise = pending.pop()
            calls |= {op.call: None for op in promise.ops if not op.ordered_before_host}
            pending += [earlier for earlier in promise.after if earlier not in visited]
            visited.update(promise.after)
        return list(calls)

    def require(self, rule: Rule, call: Call, claim: str, promises: Iterable[Promise]) -> None:
        """Report the first work under `promises` that the host is not ordered after.

        `claim` is what the call did, with `{call}` for the call itself.
        """
        broken: Op | None = None
        pending = list(promises)
        while pending:
            promise = pending.pop()
            if not promise.settled:
                for op in promise.ops:
                    if broken is None and not op.ordered_before_host:
                        broken = op
                pending += promise.after
                promise.settle()
        if broken is not None:
            self._report(rule, call, claim, broken)

    def _report(self, rule: Rule, call: Call, claim: str, op: Op) -> None:
        work = f"its {op.kind}" if op.call is call else f"the {op.kind} of {op.call.located}"
        ran = op.latest is not None and op.latest.ended
        message = f"{claim.format(call=call)} before {work} {'was known to have' if ran else 'had'}"
        consequences = [
            f"The host may now read {format_bytes(access.size)} of {access.pointer} that the "
            f"device {'need not have written' if ran else 'has yet to write'}."
            for access in op.accesses
            if access.writes
        ]
        self._findings.add(rule, call, f"{message} run", op.why_unordered(), *consequences[:1])

    def _note_capture(self, op: Op) -> None:
        if promise := self._open.get(op.call):
            self.capture.note_captured(op, promise)

    def _note_op(self, op: Op) -> None:
        self.events.note_op(op)
        counts_as_work = op.is_work or op.accesses
        if promise := self._open.get(op.call):
            (promise.ops if counts_as_work else promise.controls).append(op)
            self.order.watch(op, promise)
        elif counts_as_work and op.call in self._recording:
            self._recording[op.call].ops.append(op)
