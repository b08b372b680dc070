"""When a call tells the program that work is done, that work is ordered before the host.

Each UR command makes a promise: the driver work appended during its call, and the promises that
UR says come first. The device knows what the host has really waited for, so luck with timing
never passes the check.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from attrs import define, field

from adapter.api.handles import CommandBuffer, Event, Queue
from adapter.api.types import QueueFlag
from adapter.contract import rules
from l0sim import Call, Machine, Op, Rule, format_bytes

_OUT_OF_ORDER = int(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)


@define(eq=False)
class Promise:
    ops: Sequence[Op]
    after: Sequence["Promise"]
    settled: bool = False
    """It has been judged, so it holds nothing any more."""
    queue: Queue | None = None


@define
class _Recording:
    """The work in a command buffer, and the promise of its latest execution."""

    ops: list[Op] = field(factory=list)
    execution: Promise | None = None


@define
class _Frontier:
    """The promises of a queue that no later one of it is known to cover."""

    promises: list[Promise] = field(factory=list)
    limit: int = 8

    def add(self, promise: Promise) -> None:
        self.promises.append(promise)
        if len(self.promises) > self.limit:
            self.promises = [other for other in self.promises if not other.settled]
            self.limit = 2 * len(self.promises) + 8


class PromiseCheck:
    def __init__(self, machine: Machine) -> None:
        self._findings = machine.findings
        self._appended: dict[Call, list[Op]] = {}
        self._of_event: dict[Event, Promise] = {}
        self._frontiers: defaultdict[Queue, _Frontier] = defaultdict(_Frontier)
        self._recordings: defaultdict[CommandBuffer, _Recording] = defaultdict(_Recording)
        self._captured: Call | None = None
        machine.hooks.captured.append(self._note_capture)
        machine.hooks.appended.append(self._note_op)

    def begin(self, call: Call, queue: Queue, wait: Sequence[Event], covers_queue: bool) -> Promise:
        """Start a command. It follows only the commands whose calls have already returned."""
        after = self.of_events(wait)
        if covers_queue or not int(queue.flags) & _OUT_OF_ORDER:
            after += self._frontiers[queue].promises
        ops = self._appended[call] = []
        return Promise(ops, after, queue=queue)

    def abandon(self, call: Call) -> None:
        del self._appended[call]

    def commit(
        self, call: Call, queue: Queue, promise: Promise, event: Event | None, covers_queue: bool
    ) -> None:
        del self._appended[call]
        if event is not None:
            self._of_event[event] = promise
        if call is self._captured:
            # It went into a graph, so it orders nothing that runs now.
            promise.after = ()
            return
        frontier = self._frontiers[queue]
        if covers_queue or not int(queue.flags) & _OUT_OF_ORDER:
            covered = set(promise.after)
            frontier.promises = [other for other in frontier.promises if other not in covered]
        frontier.add(promise)

    def record(self, call: Call, command_buffer: CommandBuffer) -> None:
        """Take the work appended during `call`, until `abandon`, as part of a command buffer."""
        self._appended[call] = self._recordings[command_buffer].ops

    def note_execution(self, queue: Queue, command_buffer: CommandBuffer) -> None:
        """Make the queue's newest promise cover the work in `command_buffer`."""
        recording, promise = self._recordings[command_buffer], self._frontiers[queue].promises[-1]
        if recording.execution is not None:
            # The ops now speak of the new execution. The driver's rules judge the overlap.
            recording.execution.ops = ()
        promise.ops = [*promise.ops, *recording.ops]
        recording.execution = promise

    def check_queue(self, call: Call, event: Event, answer: Queue | None) -> Queue | None:
        """Return what a query gave as the queue of `event`, once it is checked."""
        promise = self._of_event.get(event)
        own = promise and promise.queue
        if answer is not own:
            truth = (
                f"Its command was enqueued on {own}." if own else "It has none, so that is null."
            )
            message = f"{call} gave {answer} as the event's queue"
            self._findings.add(rules.QUERY_WRONG, call, message, truth, cause="queue")
        return answer

    def of_events(self, events: Sequence[Event]) -> list[Promise]:
        return [promise for event in events if (promise := self._of_event.get(event))]

    def of_queue(self, queue: Queue) -> list[Promise]:
        return list(self._frontiers[queue].promises)

    def forget(self, handle: object) -> None:
        """Drop what is kept for a handle that the program no longer holds."""
        if isinstance(handle, Event):
            self._of_event.pop(handle, None)
        elif isinstance(handle, Queue):
            self._frontiers.pop(handle, None)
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
                promise.settled = True
                promise.ops = promise.after = ()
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
        self._captured = op.call

    def _note_op(self, op: Op) -> None:
        if (op.is_work or op.accesses or op.on_host) and (
            ops := self._appended.get(op.call)
        ) is not None:
            ops.append(op)
