"""Follows the UR calls of native programs as they begin and return, for the contract checks."""

from collections import Counter
from typing import NamedTuple

from attrs import define, field

from adapter.contract.checker import Checker
from l0lab.native.arguments import Arguments
from l0lab.native.records import OpenCall, Recorder
from l0lab.native.saved_log import SavedLog
from l0lab.native.signatures import Signature, signature_of
from l0sim import Call, Holdings, Machine, Thread
from l0sim.native import DESCRIBE, Backtrace, Client, DriverServer, Life, Notification


@define(eq=False)
class _Process:
    recorder: Recorder
    signatures: dict[tuple[int, int], Signature] = field(factory=dict)
    """By the function's number and the address of its name, as a process may load UR twice."""


class _Frame(NamedTuple):
    call: OpenCall
    notification: Notification


class UrObserver:
    def __init__(self, machine: Machine, holdings: Holdings) -> None:
        self.calls: Counter[str] = Counter()
        self.copy: SavedLog | None = None
        """Where UR's own log goes."""
        self.under_sycl = False
        self.last_calls: dict[Life, Call] = {}
        self.checker = Checker(machine, holdings)
        self._machine = machine
        self._holdings = holdings
        self._processes: dict[Client, _Process] = {}
        self._stacks: dict[Thread, list[_Frame]] = {}
        """The open calls of each thread that has any."""

    def listen_to(self, server: DriverServer) -> None:
        server.on_ur_call, server.on_log = self._hear, self._save

    def finish(self) -> None:
        if self.copy is not None:
            self.copy.end_lines()
        if not (self._stacks or self._machine.faults.device_lost):
            self.checker.report_lost_work()

    def _save(self, client: Client, text: str) -> None:
        if self.copy is not None:
            self.copy.take(client.life, self._machine.host.current_thread, text)

    def _hear(self, client: Client, heard: Notification) -> int:
        process = self._processes.get(client) or self._admit(client)
        thread = self._machine.host.current_thread
        if heard.form:
            name, printed = map(client.process.text, (heard.name, heard.form))
            process.signatures[heard.number, heard.name] = signature_of(name, printed)
            self.under_sycl |= _is_sycls(thread)
            self._machine.blocks.under_sycl = self.under_sycl
        if heard.lost_some:
            self._machine.blocks.has_unseen_blocks = True
            self._machine.sight.miss("the UR calls inside host functions, which cannot be heard")
        signature = process.signatures.get((heard.number, heard.name))
        if signature is None:
            return DESCRIBE

        stack = self._stacks.pop(thread, [])
        # The layer says nothing as an exception passes it, so the stack has to show that.
        while stack and stack[-1].notification.stack <= heard.stack:
            if heard.returns and stack[-1].notification.arguments == heard.arguments:
                break
            process.recorder.abandon(stack.pop().call)
        if not heard.returns:
            assert thread.location is not None
            thread.call = call = Call(signature.function, None, thread.location)
            self.calls[call.function] += 1
            self.last_calls[client.life] = call
            arguments = Arguments(client.process, signature, heard.arguments)
            stack.append(_Frame(process.recorder.begin(call, arguments), heard))
        elif stack and stack[-1].notification.arguments == heard.arguments:
            thread.call = stack[-1].call.record.call
            process.recorder.end(stack.pop().call, heard.result)
        if stack:
            self._stacks[thread] = stack
        thread.call = stack[-1].call.record.call if stack else None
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
