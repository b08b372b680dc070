"""The checker with no adapter under it: a test makes the handles and the driver calls itself."""

from contextlib import contextmanager
from types import SimpleNamespace

import ze_rig

from adapter import Event, Queue, QueueFlag
from adapter.api.handles import Context
from adapter.contract.checker import Checker
from adapter.contract.records import Record, Role
from l0sim import Call, Holdings


class Player(ze_rig.Rig):
    def __init__(self, schedule="lazy", **options):
        super().__init__(schedule, **options)
        self.holdings = Holdings()
        self.checker = Checker(self.machine, self.holdings)
        self.submitted = []
        self.machine.hooks.submitted.append(self.submitted.append)
        self.ur_context = self.new_context()

    @contextmanager
    def call(self, function, role=Role.PLAIN, subject=None, at=1, **fields):
        """`at` is a line of app.cpp, or any other place."""
        thread, record = self.host.current_thread, Record()
        record.call = Call(function, subject, ("app.cpp", at) if isinstance(at, int) else at)
        outer, thread.call = thread.call, record.call
        for name, value in {"role": role, "subject": subject, "observed": True, **fields}.items():
            setattr(record, name, value)
        self.checker.begin(record)
        yield record
        self.checker.end(record)
        thread.call = outer

    def do(self, *arguments, **fields):
        with self.call(*arguments, **fields) as record:
            return record

    def new_context(self):
        """The driver objects that the rig makes from now on lie in it."""
        with self.call("urContextCreate", made=(context := Context())):
            context.context, self.context = context, self.ze.context_create()
        return context

    def handle(self, kind, **attributes):
        handle = kind()
        vars(handle).update({"context": self.ur_context, **attributes})
        return handle

    def make(self, kind, subject=None, at=1, function="urMake", **attributes):
        made = self.handle(kind, **attributes)
        return self.do(function, subject=subject or made.context, at=at, made=made).made

    def release(self, *handles):
        for handle in handles:
            self.do("urRelease", Role.RELEASE, handle)

    def ur_queue(self, flags=0, **options):
        return self.make(Queue, flags=QueueFlag(flags), **options)

    def work(self, function, queue, *after, role=Role.COMMAND, on=None, memory=None, **fields):
        """Enqueue a fill. It has a list of its own, so the device is told of no order."""
        on, memory = on or self.immediate(), memory or self.buffer()
        wait, event = [each.event for each in after], self.handle(Event)
        with self.call(function, role, queue, wait=wait, made=event, **fields) as record:
            self.fill(on, memory)
        command = self.submitted[-1] if self.submitted else None
        return SimpleNamespace(call=record.call, event=event, command=command, record=record)

    def marker(self, function, queue, *after, role=Role.EVENTS_WAIT, **fields):
        wait, event = [each.event for each in after], self.handle(Event)
        record = self.do(function, role, queue, wait=wait, made=event, **fields)
        return SimpleNamespace(call=record.call, event=event, record=record)

    def allocate(self, pointer, size, at=1, **fields):
        fields |= {"operand": size, "result": pointer}
        return self.do("urAlloc", Role.ALLOCATION, self.ur_context, at, **fields).result

    def free(self, pointer, **fields):
        self.do("urUSMFree", Role.FREE, self.ur_context, operand=pointer, **fields)

    @property
    def blames(self):
        return [(finding.rule, finding.blame) for finding in self.machine.findings]
