"""The promise of a command buffer's execution covers the work that was recorded in it."""

from collections import defaultdict

from attrs import define, evolve, field

from adapter.api.handles import CommandBuffer
from adapter.contract.ordering import OrderCheck
from adapter.contract.promise import Promise
from adapter.contract.promises import PromiseCheck
from adapter.contract.records import Record
from l0sim import Call, Machine, Op, ZeCommandList


@define
class _Recording:
    """The work in a command buffer, and the promise of its latest execution."""

    ops: list[Op] = field(factory=list)
    execution: Promise | None = None


class Recordings:
    def __init__(self, machine: Machine, promises: PromiseCheck, order: OrderCheck) -> None:
        self._order = order
        self._hooks, self._scheduler = machine.hooks, machine.scheduler
        self._promises = promises
        self._recordings: defaultdict[CommandBuffer, _Recording] = defaultdict(_Recording)
        self._appending: dict[Call, _Recording] = {}
        self._executing: dict[object, Promise] = {}
        """By thread: the promise of the execution that it is enqueuing."""

    def begin(self, record: Record) -> None:
        """Take the work that is appended until `end` as part of the command buffer."""
        self._listen()
        self._appending[record.call] = self._recordings[record.subject]

    def end(self, record: Record) -> None:
        del self._appending[record.call]

    def before_execution(self, record: Record) -> None:
        """Its ops will speak of the next execution. The driver's rules judge any overlap."""
        recording = self._recordings[record.operand]
        if previous := recording.execution:
            previous.ops = []
        if record.promise is not None:
            self._listen()
            self._executing[self._scheduler.current] = record.promise
            self._order.watch_recorded(recording.ops, record.promise)

    def after_execution(self, record: Record) -> None:
        """Make the promise that has just been committed cover the recorded work."""
        self._executing.pop(self._scheduler.current, None)
        recording = self._recordings[record.operand]
        promises = self._promises.of_queue(record.subject)
        if promises and promises[-1] is record.promise:
            recording.execution = promises[-1]
            recording.execution.ops = [*recording.execution.ops, *recording.ops]

    def abandon_execution(self, _: Record) -> None:
        self._executing.pop(self._scheduler.current, None)

    def forget(self, commands: CommandBuffer) -> None:
        if recording := self._recordings.pop(commands, None):
            self._order.forget_recorded(recording.ops)

    def _listen(self) -> None:
        if self._note_list not in self._hooks.executing:
            self._hooks.appended.append(self._note_op)
            self._hooks.executing.append(self._note_list)

    def _note_list(self, recorded: ZeCommandList) -> None:
        """An event that the command buffer's own list resets is not the one that the program gets.

        That is otherwise taken to be the last that the enqueue signals.
        """
        promise = self._executing.get(self._scheduler.current)
        if promise and any(op.signal for op in promise.controls):
            own = {op.resets for op in recorded.ops if op.resets}
            # What such an op waits for still counts.
            promise.controls[:] = [
                evolve(op, signal=None, signal_event=None) if op.signal in own else op
                for op in promise.controls
            ]

    def _note_op(self, op: Op) -> None:
        if (op.is_work or op.accesses) and op.call in self._appending:
            self._appending[op.call].ops.append(op)
