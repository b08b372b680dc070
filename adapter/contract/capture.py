"""A queue that was told to record does so, and the query says what really happens."""

from adapter.api.handles import Queue
from adapter.contract import rules
from adapter.contract.promise import Promise
from adapter.contract.records import Record
from l0sim import Call, Findings, Op, Side


class CaptureCheck:
    def __init__(self, findings: Findings) -> None:
        self.begun: dict[Queue, Call] = {}
        """The queues on which the program has begun a capture and not ended it."""
        self._findings = findings
        self._latest: dict[Queue, Op] = {}

    def note_start(self, record: Record) -> None:
        self.begun[record.subject] = record.call

    def note_end(self, record: Record) -> None:
        self.begun.pop(record.subject, None)

    def note_captured(self, op: Op, promise: Promise) -> None:
        promise.captured = True
        self._latest[promise.queue] = op

    def require_recorded(self, promise: Promise) -> None:
        """Judge a command of a queue in `begun`."""
        for op in promise.ops[:1]:
            message = f"{promise.call} ran its {op.kind} although the queue is recording a graph"
            evidence = self._start(promise.queue), f"{op.home} is no part of it."
            self._findings.add(rules.CAPTURE, promise.call, message, *evidence, objects=[op.home])

    def judge_query(self, record: Record) -> None:
        call, queue = record.call, record.subject
        op = self._latest.get(queue)
        if record.result:
            return
        if queue in self.begun:
            truth = self._start(queue)
        elif op and op.home and op.home.branch:
            sentence = f"{op.home} has been capturing since {op.call.located} or before."
            truth = Side("captured", op.call, sentence=sentence)
        else:
            return
        message = f"{call} said false while the queue's commands are being recorded"
        self._findings.add(rules.CAPTURE, call, message, truth)

    def forget(self, queue: Queue) -> None:
        self.begun.pop(queue, None)
        self._latest.pop(queue, None)

    def _start(self, queue: Queue) -> Side:
        return Side("began", self.begun[queue], "The capture began with")
