"""What a client's kernels have for it: their output, and the end after a failed assertion."""

import select
import socket

from l0sim.native.backtraces import Life
from l0sim.native.shim import ABORT, GOODBYE, NOTICE_BYTES
from l0sim.spec.interface import FUNCTIONS

_OUTPUT, _ERRORS = 1, 2
_WAITS = ("Synchronize", "QueryStatus")
_PRINT_IN = {GOODBYE, *(number for number, name in enumerate(FUNCTIONS) if name.endswith(_WAITS))}


class Notices:
    """The `Owner` of a client's kernels."""

    def __init__(self, control: socket.socket, life: Life) -> None:
        self._life = life
        self._control = control
        self._waiting: list[bytes] = []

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

    def due_after(self, function: int) -> list[bytes]:
        """Take them, if a real driver would print in that call."""
        if not self._waiting or (function not in _PRINT_IN and not self._life.was_aborted):
            return []
        due, self._waiting = self._waiting, []
        return due

    def _add(self, stream: int, text: bytes) -> None:
        step = NOTICE_BYTES - 1
        self._waiting += (
            bytes([stream]) + text[at : at + step] for at in range(0, len(text), step)
        )
