"""Calls whose arguments are known only once they have returned, as the tracing layer logs them.

The driver's work is collected meanwhile, and the promise is made afterwards.
"""

from adapter.api.handles import Queue
from adapter.contract.ordering import OrderCheck
from adapter.contract.promise import Promise
from adapter.contract.promises import PromiseCheck
from adapter.contract.records import Interim, Record
from l0sim import Call, Machine, Op


class LateCalls:
    def __init__(self, machine: Machine, promises: PromiseCheck, order: OrderCheck) -> None:
        self.interims: dict[Call, Interim] = {}
        """Those of the calls that have begun and not returned."""
        self._hooks = machine.hooks
        self._scheduler = machine.scheduler
        self._promises = promises
        self._order = order
        self._listening = False

    def open(self, call: Call) -> None:
        if not self._listening:
            self._listening = True
            self._hooks.appended.append(self._note_op)
        self.interims[call] = Interim(self._scheduler.now_ns)

    def catch_up(self, record: Record) -> None:
        """Make what was noted before a call what it would have been, had it been noted in time."""
        assert record.interim is not None
        if record.promise is not None:
            self._catch_up_command(record, record.promise, record.interim)
        elif isinstance(record.subject, Queue):
            record.covered = record.interim.earlier.get(record.subject, record.covered)

    def _catch_up_command(self, record: Record, promise: Promise, interim: Interim) -> None:
        queue, promises = promise.queue, self._promises
        promise.ops, promise.began_ns = interim.ops, interim.began_ns
        if queue in interim.earlier:
            # Which of two overlapping calls came first is not known, so neither follows the other.
            promise.after = promises.of_events(record.wait)
            promise.after += interim.earlier[queue] * promise.follows_queue
            promise.barrier = None
        for other in self.interims.values():
            other.earlier.setdefault(queue, promises.of_queue(queue))
        for op in promise.ops:
            if op.latest is not None and not op.latest.ended:
                self._order.watch(op, promise)

    def _note_op(self, op: Op) -> None:
        interim = self.interims.get(op.call)
        is_captured = op.home is not None and op.home.branch is not None
        if interim and (op.is_work or op.accesses) and not is_captured:
            interim.ops.append(op)
