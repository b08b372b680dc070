"""What the processes of a program make known beside their calls: tests, stacks and reports."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from l0sim.core.calls import Call
from l0sim.core.findings import Findings, Side
from l0sim.device.memory import MemoryType, Pointer
from l0sim.native.backtraces import Life
from l0sim.native.clients import Client
from l0sim.native.protocol import GTEST_EVENT, INTERRUPT, PYTEST_PHASE, STACK, TOLD_HEAD
from l0sim.native.sanitizers import SanitizerLog
from l0sim.native.suites import Suites

KINDS = STACK, GTEST_EVENT, PYTEST_PHASE
_SIGNALS = 256
"""A signal comes as its number, plus this many times the address that could not be touched."""
_SANITIZER = "sanitizer"


class Crash(NamedTuple):
    """Where a process was that a signal has ended."""

    call: Call
    """Its function is that of the thread's open call, if it had one."""
    device_memory: Pointer | None = None
    """What it touched, if that is why."""
    evidence: tuple[Side, ...] = ()


class News:
    def __init__(self, directory: str, clients: Mapping[int, Client], findings: Findings) -> None:
        self.suites = Suites()
        self.faults: dict[int, Crash] = {}
        """By the id of the process."""
        self.with_a_report: set[int] = set()
        """The processes of which a sanitizer has said something."""
        self.sanitizer_path = os.path.join(directory, _SANITIZER)
        """A sanitizer adds the id of its process."""
        self._clients = clients
        self._findings = findings
        self._logs: dict[int, SanitizerLog] = {}

    def take(self, pid: int, data: bytes) -> None:
        kind, thread_id, number = TOLD_HEAD.unpack_from(data)
        rest = data[TOLD_HEAD.size :]
        self._read_sanitizer(pid)
        if kind == GTEST_EVENT:
            self.suites.hear_gtest(pid, rest.decode(errors="replace"))
        elif kind == PYTEST_PHASE:
            self.suites.hear_pytest(pid, rest.decode(errors="replace"))
        elif client := self._clients.get(pid):
            stack = client.backtraces.of(rest, self.suites.test_of(pid))
            address, signal = divmod(number, _SIGNALS)
            if signal == INTERRUPT:
                client.standstill.stacks[thread_id] = stack
            else:
                thread = client.threads.get(thread_id)
                function = thread.call.function if thread and thread.call else ""
                call = Call(function, None, stack, within=stack)
                self.faults[pid] = _crash(call, client.pointer_at(address))

    def close(self) -> None:
        """Take what sanitizers have written since their processes were last heard from."""
        for name in sorted(os.listdir(os.path.dirname(self.sanitizer_path))):
            stem, _, pid = name.partition(".")
            if stem == _SANITIZER and pid.isdecimal():
                self._read_sanitizer(int(pid))
                self._logs[int(pid)].close()

    def _read_sanitizer(self, pid: int) -> None:
        path = f"{self.sanitizer_path}.{pid}"
        if pid not in self._logs and os.path.exists(path):
            self._logs[pid] = SanitizerLog(path, Life(), self._findings, False)
        if pid in self._logs and self._logs[pid].report(self.suites.test_of(pid)):
            self.with_a_report.add(pid)


def _crash(call: Call, touched: Pointer | None) -> Crash:
    if touched is None or touched.allocation.type is not MemoryType.DEVICE:
        return Crash(call)
    block, allocation = touched.block, touched.allocation
    if block:
        return Crash(call, touched, (Side("allocated", block.made_by, f"{block} comes from"),))
    # Where an adapter made a slab says nothing of a block that was in it.
    if allocation.blocks is None and allocation.made_at:
        made = Call("its allocation", None, allocation.made_at)
        sentence = f"{allocation} was allocated at {made.location}."
        return Crash(call, touched, (Side("allocated", made, sentence=sentence),))
    return Crash(call, touched)
