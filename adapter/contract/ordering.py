"""The device is told every order that UR promises between commands, and runs each just once."""

from collections.abc import Sequence
from weakref import WeakSet

from adapter.api.handles import Event
from adapter.contract import rules
from adapter.contract.promise import Promise, Watched
from l0sim import Command, Evidence, Machine, Op, Rule, Side, ZeEvent


class OrderCheck:
    def __init__(self, machine: Machine) -> None:
        self._findings = machine.findings
        self.watched = Watched()
        self._recorded: dict[Op, Promise] = {}
        """The work of command buffers that are being enqueued, until it is submitted."""
        self._reruns: dict[Command, Promise] = {}
        """The same from then on, as an op stands for all of its runs."""
        self._batched: dict[Op, None] = machine.arbiter.intents.held_back
        """Work in regular lists that has yet to be submitted."""
        self._submitted: WeakSet[Op] = WeakSet()
        self._hooks = machine.hooks

    def watch(self, op: Op, promise: Promise) -> None:
        # A synchronous list does the adapter's own chores, such as moving a buffer.
        if (promise.after or promise.barrier) and not (op.home and op.home.synchronous):
            self.watched[op] = promise
            self._listen()
        if op.is_work and op.home and op.home.stream is None and op.latest is None:
            self._batched[op], promise.intent.is_batched = None, True
            self._listen()

    def watch_recorded(self, ops: Sequence[Op], promise: Promise) -> None:
        """Have the next run of a command buffer's work follow all that `promise` does."""
        self._recorded |= dict.fromkeys(ops, promise)
        for op in ops:
            op.intent = promise.intent
        self._listen()

    def forget_recorded(self, ops: Sequence[Op]) -> None:
        for op in ops:
            self._recorded.pop(op, None)

    def require_single(self, promise: Promise) -> None:
        """Judge a call that stands for exactly one copy, fill or kernel."""
        ops, call = promise.ops, promise.call
        if not ops and not promise.captured:
            self._findings.add(rules.RUNS_ONCE, call, f"{call} gave the driver no work", cause=0)
        elif len(ops) > 1 and len({(op.kind, *op.accesses) for op in ops}) == 1:
            message = f"{call} appended its {ops[0].kind} {len(ops)} times"
            self._findings.add(rules.RUNS_ONCE, call, message, cause=2)

    def require_awaited(self, promise: Promise, event: Event, native: ZeEvent) -> None:
        """Judge a call whose wait list holds an imported event, which anyone may yet signal."""
        flag, call = native.flag, promise.call
        told = any(flag in op.waits for op in (*promise.ops, *promise.controls))
        if not (told or flag.is_set or promise.captured):
            message = f"{call} does not wait for {event}, which is in its wait list"
            detail = f"No driver command of that call waits for {native}, which is not signalled."
            self._findings.add(
                rules.ORDER, call, message, detail, cause="imported", objects=(event, native)
            )

    def report_lost_work(self) -> None:
        """Report work that was never submitted, although its queue has been released."""
        for op in self._batched:
            if not getattr(op.call.subject, "held", True):
                message = f"the {op.kind} of {op.call} never ran"
                self._findings.add(
                    rules.RUNS_ONCE,
                    op.call,
                    message,
                    op.why_unordered(),
                    cause=0,
                    objects=[op.home],
                )

    def _listen(self) -> None:
        """A program that waits for each command on an immediate list never gets here."""
        if self._judge not in self._hooks.ending:
            self._hooks.submitted.append(self._note_submission)
            self._hooks.ending.append(self._judge)

    def _note_submission(self, command: Command) -> None:
        op = command.op
        if op in self._recorded:
            self._reruns[command], command.intent = self._recorded.pop(op), op.intent
        elif op in self._batched:
            del self._batched[op]
            self._submitted.add(op)
        elif op.home and op.home.stream is None and op in self._submitted:
            message = f"the {op.kind} of {op.call} ran again, as {op.home} was submitted twice"
            self._findings.add(rules.RUNS_ONCE, op.call, message, cause=2, objects=[op.home])

    def _judge(self, command: Command) -> None:
        op = command.op
        promise = self.watched.pop(op, None)
        if promise is None:
            if self._reruns and command in self._reruns:
                self._is_in_order(command, self._reruns.pop(command))
            return
        if op not in promise.ops:
            # A barrier that does follow all before it spares each later command the long search.
            if not promise.ops:
                _first_unordered(command, [promise], promise.barrier is not None)
            return
        if self._is_in_order(command, promise) and len(promise.ops) == 1:
            # Whoever follows this command follows those too.
            promise.after, promise.barrier = (), None

    def _is_in_order(self, command: Command, promise: Promise) -> bool:
        op = command.op
        if missed := _first_unordered(command, promise.after, False):
            why = "UR promises that order through its wait list or its in-order queue."
            self._report(rules.ORDER, op, missed, why)
        elif promise.barrier and (missed := _first_unordered(command, [promise.barrier], True)):
            barrier = Side("barrier", promise.barrier.call, "UR promises that order through")
            self._report(rules.BARRIER, op, missed, barrier)
        return missed is None

    def _report(self, rule: Rule, op: Op, missed: Op, why: Evidence) -> None:
        earlier = f"the {missed.kind} of {missed.call.located}"
        gap = f"No wait, barrier or list order leads from {missed} to {op}."
        self._findings.add(
            rule,
            op.call,
            f"the {op.kind} of {op.call} is not ordered after {earlier}",
            why,
            Side("first", missed.call, sentence=gap),
            objects=(missed.home, op.home),
        )


def _first_unordered(command: Command, promises: Sequence[Promise], barriers: bool) -> Op | None:
    """Return work under `promises` that `command` does not follow. With `barriers`, look past."""
    pending, visited = list(promises), set()
    while pending:
        promise = pending.pop()
        if promise.witnesses and any(map(command.follows, promise.witnesses.values())):
            continue
        for op in promise.ops:
            if op.latest is None or not command.follows(op.latest):
                return op
        # Work is judged against what it follows when it ends, so only markers are looked through.
        if not promise.ops and promise not in visited:
            visited.add(promise)
            pending += promise.after
            if barriers and promise.barrier:
                pending.append(promise.barrier)
    for promise in promises:
        if not promise.ops and (barriers or not promise.barrier):
            promise.witnesses = promise.witnesses or {}
            promise.witnesses[command.stream, command.op.is_work] = command
    return None
