"""The processes and threads at the other end of the server's sockets."""

import mmap
import os
import socket
import struct
from contextlib import suppress

from attrs import define, field

from l0sim.core.errors import Hang, InputError
from l0sim.core.scheduler import Thread
from l0sim.device.memory import Pointer
from l0sim.machine import Machine
from l0sim.native import rules
from l0sim.native.backtraces import Backtraces
from l0sim.native.dispatcher import Dispatcher
from l0sim.native.process import Process
from l0sim.native.shim import ARENA_BYTES

_HELLO = struct.Struct("5Q")
_TASK = struct.Struct("2Q")


class Client:
    """A process that uses the driver."""

    def __init__(
        self, machine: Machine, control: socket.socket, pid: int, hello: bytes, files: list[int]
    ) -> None:
        _, error, *addresses = _HELLO.unpack(hello)
        if error or len(files) != 2:
            reason = os.strerror(error) if error else "too many files are open"
            raise InputError(f"the program cannot share its memory with l0sim: {reason}")
        self.pid = pid
        self.backtraces = Backtraces(pid)
        memory, arena_file = files
        arena = mmap.mmap(arena_file, ARENA_BYTES)
        os.close(arena_file)
        arena_address, device_address, entries_address = addresses
        self.process = Process(
            memory, arena, arena_address, device_address, entries_address, self._call_back
        )
        self.dispatcher = Dispatcher(machine, self.process)
        self._machine = machine
        self._control = control
        self._workers = 0

    def pointer_at(self, address: int) -> Pointer | None:
        """Return the USM at an address of this process."""
        return self.dispatcher.addresses.pointer_at(address)

    def count_threads(self) -> int:
        """Return how many threads the program has, whether or not they ever called the driver."""
        try:
            return len(os.listdir(f"/proc/{self.pid}/task")) - self._workers
        except OSError:
            return 0

    def _call_back(self, function: int, data: int) -> None:
        self._workers = 1
        try:
            self._control.send(_TASK.pack(function, data))
            self._control.recv(_TASK.size)
        except TimeoutError:
            message = f"{self._machine.scheduler.current} did not return"
            why = "No driver call is served while a host function runs, so it cannot wait for one."
            self._machine.findings.add(rules.HOST_FUNCTION_STUCK, None, message, why)
            raise Hang(message) from None
        except OSError:
            self.process.close()


@define(eq=False)
class Link:
    """A socket. It belongs to a thread of a client, or else to the client as a whole."""

    connection: socket.socket
    pid: int
    client: Client | None = None
    thread: Thread | None = None
    request: bytes = field(default=b"", repr=False)
    """The call that the thread is in, if any."""
    closed: bool = False

    def reply(self, result: int) -> None:
        self.request = b""
        with suppress(OSError):  # The end of the process is noticed when the socket is read.
            self.connection.send(result.to_bytes(8, "little"))
