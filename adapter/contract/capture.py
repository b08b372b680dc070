"""A queue that was told to record does so, and the query says what really happens."""

from adapter.api.handles import Queue
from adapter.contract import rules
from adapter.contract.promise import Promise
from l0sim import Call, Findings, Op


class CaptureCheck:
    def __init__(self, findings: Findings, checks: bool) -> None:
        self.begun: dict[Queue, Call] = {}
        """The queues on which the program has begun a capture and not ended it."""
        self._findings = findings
        self._checks = checks
        self._latest: dict[Queue, Op] = {}

    def note_captured(self, op: Op, promise: Promise) -> None:
        promise.captured = True
        self._latest[promise.queue] = op

    def require_recorded(self, promise: Promise) -> None:
        """Judge a command of a queue in `begun`."""
        for op in promise.ops[:1]:
            message = f"{promise.call} ran its {op.kind} although the queue is recording a graph"
            begun = f"The capture began with {self.begun[promise.queue].located}."
            self._findings.add(
                rules.CAPTURE, promise.call, message, begun, f"{op.home} is no part of it."
            )

    def check_query(self, call: Call, queue: Queue, answer: bool) -> bool:
        """Return what the query said, once it is checked."""
        op = self._latest.get(queue)
        if answer or not self._checks:
            return answer
        if queue in self.begun:
            truth = f"The capture began with {self.begun[queue].located}."
        elif op and op.home and op.home.branch:
            truth = f"{op.home} has been capturing since {op.call.located} or before."
        else:
            return answer
        message = f"{call} said false while the queue's commands are being recorded"
        self._findings.add(rules.CAPTURE, call, message, truth)
        return answer

    def forget(self, queue: Queue) -> None:
        self.begun.pop(queue, None)
        self._latest.pop(queue, None)
