"""A process at the other end of the server's sockets."""

import math
import os
import select
import socket
import struct
from collections.abc import Callable
from contextlib import nullcontext

from l0sim.core.errors import Hang, InputError
from l0sim.core.scheduler import Thread
from l0sim.device.addresses import AddressSpace
from l0sim.device.arena import NARROW, WIDE
from l0sim.device.host_functions import DriverThread
from l0sim.device.memory import Pointer
from l0sim.machine import Machine
from l0sim.native import rules
from l0sim.native.backtraces import Backtraces, Life
from l0sim.native.crossings import GRACE_S
from l0sim.native.dispatcher import Dispatcher
from l0sim.native.exports import Exports
from l0sim.native.mailboxes import Mailboxes
from l0sim.native.notices import Notices
from l0sim.native.ocloc import Ocloc
from l0sim.native.process import Process
from l0sim.native.procfs import tasks_of
from l0sim.native.standstill import Standstill
from l0sim.native.vigil import Vigil
from l0sim.native.watch.watcher import Watcher

_HELLO = struct.Struct("6Q")
_TASK = struct.Struct("2Q")
_PROMPT_MS = 100
_MAX_PERIODS_OF_A_HOST_FUNCTION = 60
"""One that spins may be waiting for a thread whose driver call we do not serve meanwhile."""


class Client:
    """A process that uses the driver."""

    def __init__(
        self,
        machine: Machine,
        pid: int,
        control: socket.socket,
        hello: bytes,
        files: list[int],
        exports: Exports,
        grace_s: float,
    ) -> None:
        _, error, arena_address, entries_address, is_narrow, spare_file = _HELLO.unpack(hello)
        if error or len(files) != 3:
            reason = os.strerror(error) if error else "too many files are open"
            raise InputError(f"the program cannot share its memory with l0sim: {reason}")
        self.pid = pid
        self.life = Life()
        self.mailboxes = Mailboxes(files[2])
        self.backtraces = Backtraces(self.pid, self.life)
        self.threads: dict[int, Thread] = {}
        """The simulated thread of each that has made a call, by its id."""
        self.standstill = Standstill(self.pid, grace_s)
        addresses = AddressSpace(arena_address, files[1], NARROW if is_narrow else WIDE)
        self.notices = Notices(control, self.life)
        services = self._call_back, self.notices.show, self.notices.open_into, self.pid
        self.process = Process(files[0], addresses, entries_address, *services, spare_file)
        machine.launcher.admit(self.life.tenant, addresses, self.notices)
        self.dispatcher = Dispatcher(machine, self.process, exports)
        self.ocloc = Ocloc(machine.launcher, self.process)
        self.watcher: Watcher | None = None
        """It sees the process's own accesses, once that has USM which it can touch."""
        self.on_close: Callable[[], None] = lambda: None
        self._machine = machine
        self._control = control
        self._grace_s = max(grace_s, GRACE_S)

    def pointer_at(self, address: int) -> Pointer | None:
        """Return the USM at an address of this process."""
        return self.dispatcher.caller.addresses.pointer_at(address)

    def close(self) -> None:
        self.on_close()
        self.dispatcher.close()
        self._machine.launcher.dismiss(self.life.tenant)

    def _call_back(self, function: int, data: int) -> None:
        thread = self._machine.scheduler.current
        assert isinstance(thread, DriverThread)
        with self.watcher.running(thread.command) if self.watcher else nullcontext():
            self._run_on_worker(function, data)

    def _run_on_worker(self, function: int, data: int) -> None:
        try:
            self._control.send(_TASK.pack(function, data))
            if self._worker_answers():
                self._control.recv(_TASK.size)
                return
        except OSError:
            self.process.close()
            return
        message = f"{self._machine.scheduler.current} did not return"
        why = "No driver call is served while a host function runs, so it cannot wait for one."
        self._machine.findings.add(rules.HOST_FUNCTION_STUCK, None, message, why)
        raise Hang(message)

    def _worker_answers(self) -> bool:
        if self._answers_within(_PROMPT_MS):
            return True
        vigil = Vigil(self._grace_s, lambda: tasks_of(self.pid, workers=True))
        for _ in range(_MAX_PERIODS_OF_A_HOST_FUNCTION):
            if self._answers_within(math.ceil(1000 * vigil.left_s)):
                return True
            if vigil.is_over():
                break
        return False

    def _answers_within(self, timeout_ms: int) -> bool:
        if self.watcher:
            return self.watcher.line.serve_until_readable(self._control, timeout_ms)
        answer = select.poll()
        answer.register(self._control, select.POLLIN)
        return bool(answer.poll(timeout_ms))
