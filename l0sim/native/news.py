"""What the processes of a program make known beside their calls: tests, stacks and reports."""

import os
import struct
from collections.abc import Mapping

from l0sim.core.calls import Call
from l0sim.core.findings import Findings
from l0sim.native.backtraces import Life
from l0sim.native.clients import Client
from l0sim.native.sanitizers import SanitizerLog
from l0sim.native.shim import GTEST_EVENT, INTERRUPT, PYTEST_PHASE, STACK
from l0sim.native.suites import Suites

KINDS = STACK, GTEST_EVENT, PYTEST_PHASE
_HEAD = struct.Struct("3Q")
_SANITIZER = "sanitizer"


class News:
    def __init__(self, directory: str, clients: Mapping[int, Client], findings: Findings) -> None:
        self.suites = Suites()
        self.faults: dict[int, Call] = {}
        """Where each process was that a signal has ended, with its open call if it had one."""
        self.with_a_report: set[int] = set()
        """The processes of which a sanitizer has said something."""
        self.sanitizer_path = os.path.join(directory, _SANITIZER)
        """A sanitizer adds the id of its process."""
        self._clients = clients
        self._findings = findings
        self._logs: dict[int, SanitizerLog] = {}

    def take(self, pid: int, data: bytes) -> None:
        kind, thread_id, signal = _HEAD.unpack_from(data)
        rest = data[_HEAD.size :]
        self._read_sanitizer(pid)
        if kind == GTEST_EVENT:
            self.suites.hear_gtest(pid, rest.decode(errors="replace"))
        elif kind == PYTEST_PHASE:
            self.suites.hear_pytest(pid, rest.decode(errors="replace"))
        elif client := self._clients.get(pid):
            stack = client.backtraces.of(rest, self.suites.test_of(pid))
            if signal == INTERRUPT:
                client.standstill.stacks[thread_id] = stack
            else:
                thread = client.threads.get(thread_id)
                function = thread.call.function if thread and thread.call else ""
                self.faults[pid] = Call(function, None, stack, within=stack)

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
