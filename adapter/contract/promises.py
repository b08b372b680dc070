"""Follows a program's commands, and hands each to the checks on order, events and capture.

Each command makes a promise: the driver work appended during its call, and the promises that UR
says come first.
"""

from collections.abc import Sequence

from attrs import define, field

from adapter.api.handles import Event, Queue
from adapter.api.types import QueueFlag, QueueInfo
from adapter.contract.capture import CaptureCheck
from adapter.contract.events import EventCheck
from adapter.contract.liability import Liability, note_buffers
from adapter.contract.lineage import Lineage
from adapter.contract.ordering import OrderCheck
from adapter.contract.promise import Promise, settle
from adapter.contract.records import MARKERS, Record, Role
from adapter.contract.waits import WaitCheck
from l0sim import Call, Intent, Machine, Op

_OUT_OF_ORDER = int(QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE)
_SPARE_PROMISES = 8
_PLAIN_WORK = Role.SINGLE_COMMAND  # To get a member from its enumeration is slow.


@define
class _Frontier:
    """The promises of a queue that no later one of it is known to cover."""

    out_of_order: bool
    promises: list[Promise] = field(factory=list)
    barrier: Promise | None = None
    limit: int = _SPARE_PROMISES

    def keep_after(self, turn: int) -> None:
        self.promises = [promise for promise in self.promises if promise.turn > turn]

    def prune(self) -> None:
        self.promises = [promise for promise in self.promises if not promise.is_over]
        self.limit = 2 * len(self.promises) + _SPARE_PROMISES


class _Frontiers(dict[Queue, _Frontier]):
    def __missing__(self, queue: Queue) -> _Frontier:
        frontier = self[queue] = _Frontier(bool(int(queue.flags) & _OUT_OF_ORDER))
        return frontier


class PromiseCheck:
    def __init__(
        self,
        machine: Machine,
        order: OrderCheck,
        events: EventCheck,
        capture: CaptureCheck,
        waits: WaitCheck,
    ) -> None:
        self._order = order
        self._events = events
        self._capture = capture
        self._waits = waits
        self._scheduler = machine.scheduler
        self._turn = 0
        self._open: dict[Call, Promise] = {}
        self._frontiers = _Frontiers()
        self._steps, self._intents = machine.arbiter.order, machine.arbiter.intents
        self.lineage = Lineage(machine)
        if machine.checks:
            machine.arbiter.promises = Liability(self._intents)
            machine.hooks.captured.append(self._note_capture)
            machine.hooks.appended.append(self._note_op)

    def begin(self, record: Record) -> None:
        """Start a command. It follows only the commands whose calls have already returned."""
        call, queue, wait = record.call, record.subject, record.wait
        frontier = self._frontiers[queue]
        covers_queue = record.role in MARKERS and not wait
        follows_queue = covers_queue or not frontier.out_of_order
        after = [each for each in self._listed(wait) if not each.settled] if wait else []
        if follows_queue:
            for earlier in frontier.promises:
                if not earlier.settled:
                    after.append(earlier)
        intents, intent, turn = self._intents, Intent(), self._turn
        promise = Promise(call, queue, self._scheduler.now_ns, turn, after, follows_queue, intent)
        record.promise = self._open[call] = promise

        intent.among, intent.call, intent.queue, intent.ops = intents, call, queue, promise.ops
        intent.in_order, intent.covers_queue = not frontier.out_of_order, follows_queue
        intent.began_at, intent.began_turn = self._steps.step, turn
        intent.links = links = []
        for earlier in after:
            links.append(earlier.intent)  # A comprehension would be a call.
        if frontier.barrier and not (frontier.barrier.settled or covers_queue):
            promise.barrier = frontier.barrier
            links.append(frontier.barrier.intent)
        if wait and self._events.imported:
            links += self._behind_imports(wait)
        if record.role is _PLAIN_WORK:
            pass
        elif record.role is Role.EXECUTION:
            self.lineage.note_execution(record.operand, intent)
        elif record.role is Role.COMMAND:
            self.lineage.note_other_call(record)
        if record.buffers:
            note_buffers(intent, record)
        if not intents.bind:
            intent.known_from = 0
        intents.live[call] = intent

    def abandon(self, record: Record) -> None:
        if promise := self._open.pop(record.call, None):
            # The program has no event of what the adapter did before it failed.
            self._drop(promise)

    def commit(self, record: Record) -> None:
        """Judge a command whose call has succeeded, and make later ones follow it."""
        promise, role = self._open.pop(record.call), record.role
        is_barrier = role is not _PLAIN_WORK and role is Role.BARRIER
        event = record.given if is_barrier and record.given else record.made
        if isinstance(event, Event):
            # An events-wait for the whole queue may be done by the host, with no op of its own.
            by_the_host = role in MARKERS and not (is_barrier or record.wait)
            # So may a map. What it appended and waited for then served an event of its wait list.
            if not (promise.ops or role in MARKERS):
                by_the_host = all(op.ordered_before_host for op in promise.controls if op.signal)
            self._events.bind(event, promise, not by_the_host)
        if len(promise.ops) != 1 and role is _PLAIN_WORK:
            self._order.require_single(promise)
        if promise.queue in self._capture.begun:
            self._capture.require_recorded(promise)
        for awaited in record.wait:
            if awaited in self._events.imported:
                self._order.require_awaited(promise, awaited, self._events.imported[awaited])
        if promise.captured:
            # It went into a graph, so it orders nothing that runs now.
            promise.after = ()
            promise.intent.links = ()
            settle((promise,), record.call, self._order.watched)
            self._drop(promise)
            return

        frontier = self._frontiers[promise.queue]
        if promise.follows_queue and frontier.promises:
            if frontier.promises[-1].turn <= promise.turn:
                frontier.promises.clear()
            else:
                # A command of another thread that returned meanwhile is not covered.
                frontier.keep_after(promise.turn)
        if frontier.out_of_order and is_barrier:
            frontier.barrier = promise
        intent, intents = promise.intent, self._intents
        promise.turn = intent.turn = self._turn = self._turn + 1
        if role is _PLAIN_WORK:
            pass
        elif role is Role.ORDERED_FREE:
            self.lineage.note_free(record.operand, intent)
        elif role is Role.ORDERED_ALLOCATION:
            self.lineage.note_allocation(record.result, intent)
        if len(intents.live) > intents.limit:
            intents.sweep()
        frontier.promises.append(promise)
        if len(frontier.promises) > frontier.limit:
            frontier.prune()
        if record.blocking:
            self._waits.judge_blocking(record, promise)

    def cover_events(self, record: Record) -> None:
        """Note what a wait is for as it begins: another thread may release its events meanwhile."""
        record.covered = list(filter(None, map(self._events.bindings.get, record.wait)))
        if len(record.covered) < len(record.wait):
            self._intents.loosen()

    def cover_event(self, record: Record) -> None:
        record.covered = self.of_events((record.subject,))

    def cover_queue(self, record: Record) -> None:
        record.covered = self.of_queue(record.subject)

    def cover_emptiness(self, record: Record) -> None:
        if record.operand == QueueInfo.EMPTY:
            self.cover_queue(record)

    def of_events(self, events: Sequence[Event | None]) -> list[Promise]:
        return list(filter(None, map(self._events.bindings.get, events)))

    def of_queue(self, queue: Queue) -> list[Promise]:
        return list(self._frontiers[queue].promises)

    def forget(self, queue: Queue) -> None:
        if frontier := self._frontiers.pop(queue, None):
            # UR does not say that the last release waits, but the program has no other way left.
            self._intents.loosen(promise.intent for promise in frontier.promises)

    def _drop(self, promise: Promise) -> None:
        promise.intent.known_from = 0
        self._intents.live.pop(promise.call, None)

    def _listed(self, wait: Sequence[Event | None]) -> list[Promise]:
        promises = self.of_events(wait)
        if len(promises) < len(wait):
            self._intents.unbind("a command has waited for an event that is no command's")
        return promises

    def _behind_imports(self, wait: Sequence[Event | None]) -> list[Intent]:
        """An imported event may be one of UR's own, which the program took out and put back."""
        events = self._events
        natives = (events.imported[each] for each in wait if each in events.imported)
        return [each.intent for each in self.of_events([*map(events.holders.get, natives)])]

    def _note_capture(self, op: Op) -> None:
        if promise := self._open.get(op.call):
            self._capture.note_captured(op, promise)

    def _note_op(self, op: Op) -> None:
        if op.resets is not None or op.signal_event in self._events.holders:
            self._events.note_reuse(op)
        if promise := self._open.get(op.call):
            op.intent = promise.intent
            (promise.ops if op.is_work or op.accesses else promise.controls).append(op)
            if promise.after or promise.barrier or (op.home and op.home.stream is None):
                self._order.watch(op, promise)
        elif self.lineage.recording:
            op.recorded = self.lineage.recording.get(op.call)
