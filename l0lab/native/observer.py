"""Follows the UR calls of native programs as they begin and return, for the contract checks."""

from collections import Counter

from attrs import define, field

from adapter.contract.checker import Checker
from l0lab.native.calls import NativeCall
from l0lab.native.records import Recorder
from l0lab.native.saved_log import SavedLog
from l0lab.native.signatures import Signature, signature_of
from l0sim import Call, Holdings, Machine, Thread
from l0sim.native import DESCRIBE, Backtrace, Client, Life


@define(eq=False)
class _Process:
    recorder: Recorder
    signatures: dict[tuple[int, int], Signature] = field(factory=dict)
    """By the function's number and the address of its name, as a process may load UR twice."""


class UrObserver:
    """The server's `UrListener`."""

    def __init__(self, machine: Machine, holdings: Holdings) -> None:
        self.calls: Counter[str] = Counter()
        self.copy: SavedLog | None = None
        """Where UR's own log goes."""
        self.under_sycl = False
        self.last_calls: dict[Life, Call] = {}
        self.checker = Checker(machine, holdings)
        self._machine = machine
        self._scheduler = machine.scheduler
        self._holdings = holdings
        self._processes: dict[Client, _Process] = {}
        self._stacks: dict[Thread, list[NativeCall]] = {}
        """The open calls of each thread that has any."""

    def finish(self) -> None:
        if self.copy is not None:
            self.copy.end_lines()
        if not (self._stacks or self._machine.faults.device_lost):
            self.checker.report_lost_work()

    def take_log(self, client: Client, text: str) -> None:
        if self.copy is not None:
            self.copy.take(client.life, self._scheduler.current, text)

    def describe(self, client: Client, number: int, name: int, form: int) -> int:
        function, printed = map(client.process.text, (name, form))
        process = self._processes.get(client) or self._admit(client)
        process.signatures[number, name] = signature = signature_of(function, printed)
        self.under_sycl |= _is_sycls(self._scheduler.current)
        self._machine.blocks.under_sycl = self.under_sycl
        # Where the parameters are only assumed, the program must not be the one to read them.
        return len(signature.places) if printed else 0

    def hear(
        self,
        client: Client,
        number: int,
        name: int,
        arguments: int,
        stack: int,
        returns: int,
        result: int,
        lost_some: int,
        *values: int,
    ) -> int:
        process = self._processes.get(client) or self._admit(client)
        if lost_some:
            self._machine.blocks.has_unseen_blocks = True
            self._machine.sight.miss("the UR calls inside host functions, which cannot be heard")
        signature = process.signatures.get((number, name))
        if signature is None:
            return DESCRIBE

        thread = self._scheduler.current
        calls = self._stacks.pop(thread, None) or []
        # The layer says nothing as an exception passes it, so the stack has to show that.
        while calls and calls[-1].stack <= stack and not (returns and calls[-1].array == arguments):
            process.recorder.abandon(calls.pop())
        if not returns:
            assert thread.location is not None
            thread.call = call = Call(signature.function, None, thread.location)
            self.calls[call.function] += 1
            self.last_calls[client.life] = call
            begun = NativeCall(client.process, signature, arguments, values, stack)
            process.recorder.begin(call, begun)
            calls.append(begun)
        elif calls and calls[-1].array == arguments:
            thread.call = calls[-1].record.call
            process.recorder.end(calls.pop(), result)
        if calls:
            self._stacks[thread] = calls
        thread.call = calls[-1].record.call if calls else None
        return 0

    def _admit(self, client: Client) -> _Process:
        if not self.calls:
            self._machine.judge_growth_against(self._holdings)
        self._processes = {c: p for c, p in self._processes.items() if not c.life.has_ended}
        self._processes[client] = _Process(Recorder(self.checker, client, self._machine))
        return self._processes[client]


def _is_sycls(thread: Thread) -> bool:
    place = thread.location
    return isinstance(place, Backtrace) and any(s.module.startswith("libsycl") for s in place.sites)
