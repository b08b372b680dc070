"""What a client does as a call returns: map memory, open a file, print for kernels, or abort."""

import os
import select
import socket
import struct
from collections.abc import Callable, Sequence

from l0sim.device.addresses import Window
from l0sim.native.backtraces import Life
from l0sim.native.process import Process
from l0sim.native.protocol import ABORT, DESCRIPTOR, GOODBYE, NOTICE_BYTES, WATCH, WINDOW
from l0sim.spec.interface import FUNCTIONS

_OUTPUT, _ERRORS = 1, 2
_WAITS = ("Synchronize", "QueryStatus")
_PRINT_IN = {GOODBYE, *(number for number, name in enumerate(FUNCTIONS) if name.endswith(_WAITS))}


class Notices:
    """The `Owner` of a client's kernels."""

    def __init__(self, control: socket.socket, life: Life) -> None:
        self.before_reply: Callable[[], None] = lambda: None
        self._life = life
        self._control = control
        self._waiting: list[bytes] = []
        self._at_once: list[bytes] = []

    def is_alive(self) -> bool:
        if self._control.fileno() < 0:
            return False
        hang_up = select.poll()
        hang_up.register(self._control, select.POLLHUP)
        return not hang_up.poll(0)

    def print(self, text: bytes) -> None:
        self._add(_OUTPUT, text)

    def abort(self, text: bytes) -> None:
        self._add(_ERRORS, text)
        self._waiting.append(bytes([ABORT]))
        self._life.was_aborted = True

    def show(self, window: Window) -> None:
        address, size, path, offset, protection = window
        numbers = struct.pack("4Q", address, size, offset, protection)
        self._at_once.append(bytes([WINDOW]) + numbers + path.encode() + b"\0")

    def open_into(self, address: int, path: str) -> None:
        self._at_once.append(struct.pack("=BQ", DESCRIPTOR, address) + path.encode() + b"\0")

    def start_watch(self, process: Process, board: int, line: str) -> None:
        arena = process.addresses.arenas[0]
        numbers = struct.pack("=B3Q", WATCH, arena.address, arena.size, process.spare_file)
        self._at_once.append(numbers + os.fsencode(f"/proc/{os.getpid()}/fd/{board}\0{line}\0"))

    def due_after(self, function: int) -> Sequence[bytes]:
        """Take those of that call, and the rest if a real driver would print in that call."""
        self.before_reply()
        if not (self._at_once or self._waiting):
            return ()
        due, self._at_once = self._at_once, []
        if self._waiting and (function in _PRINT_IN or self._life.was_aborted):
            due, self._waiting = due + self._waiting, []
        return due

    def _add(self, stream: int, text: bytes) -> None:
        step = NOTICE_BYTES - 1
        self._waiting += (
            bytes([stream]) + text[at : at + step] for at in range(0, len(text), step)
        )
