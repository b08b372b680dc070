"""The promise of a command buffer's execution covers the work that was recorded in it."""

from collections import defaultdict

from attrs import define, field

from adapter.api.handles import CommandBuffer
from adapter.contract.promise import Promise
from adapter.contract.promises import PromiseCheck
from adapter.contract.records import Record
from l0sim import Call, Machine, Op


@define
class _Recording:
    """The work in a command buffer, and the promise of its latest execution."""

    ops: list[Op] = field(factory=list)
    execution: Promise | None = None


class Recordings:
    def __init__(self, machine: Machine, promises: PromiseCheck) -> None:
        self._hooks = machine.hooks
        self._promises = promises
        self._recordings: defaultdict[CommandBuffer, _Recording] = defaultdict(_Recording)
        self._appending: dict[Call, _Recording] = {}
        self._listening = False

    def begin(self, record: Record) -> None:
        """Take the work that is appended until `end` as part of the command buffer."""
        if not self._listening:
            self._listening = True
            self._hooks.appended.append(self._note_op)
        self._appending[record.call] = self._recordings[record.subject]

    def end(self, record: Record) -> None:
        del self._appending[record.call]

    def before_execution(self, record: Record) -> None:
        """Its ops will speak of the next execution. The driver's rules judge any overlap."""
        if previous := self._recordings[record.operand].execution:
            previous.ops = []

    def after_execution(self, record: Record) -> None:
        """Make the promise that has just been committed cover the recorded work."""
        recording = self._recordings[record.operand]
        promises = self._promises.of_queue(record.subject)
        if promises and promises[-1] is record.promise:
            recording.execution = promises[-1]
            recording.execution.ops = [*recording.execution.ops, *recording.ops]

    def forget(self, commands: CommandBuffer) -> None:
        self._recordings.pop(commands, None)

    def _note_op(self, op: Op) -> None:
        if (op.is_work or op.accesses) and op.call in self._appending:
            self._appending[op.call].ops.append(op)
