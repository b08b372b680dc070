"""The socket on which the threads of a watched process put their questions, one at a time."""

import os
import select
import selectors
import socket
import struct
import time
from collections.abc import Callable
from contextlib import suppress

from l0sim.native.watch.board import Question

_HEAD = struct.Struct("2Q")
_MAX_BYTES = 2**16


class Line:
    def __init__(
        self,
        path: str,
        selector: selectors.BaseSelector,
        on_question: Callable[[Question, int, bytes], None],
    ) -> None:
        self.path = path
        self._selector = selector
        self._on_question = on_question
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._socket.bind(path)
        self._socket.listen()
        self._serve = self._accept
        selector.register(self._socket, selectors.EVENT_READ, self._serve)

    def answer(self, number: int) -> None:
        with suppress(OSError):
            self._socket.send(number.to_bytes(8, "little"))

    def serve_until_readable(self, other: socket.socket, timeout_ms: int) -> bool:
        """For while the server itself listens to nothing. Return False after the timeout."""
        deadline = time.monotonic() + timeout_ms / 1000
        while (left_s := deadline - time.monotonic()) > 0:
            both = select.poll()
            for each in (other, self._socket):
                if each.fileno() >= 0:
                    both.register(each, select.POLLIN)
            ready = [file for file, _ in both.poll(1000 * left_s)]
            if other.fileno() in ready:
                return True
            if ready:
                self._serve()
        return False

    def close(self) -> None:
        if self._socket.fileno() >= 0:
            self._selector.unregister(self._socket)
            self._socket.close()

    def _accept(self) -> None:
        if self._socket.fileno() < 0 or self._serve != self._accept:
            return
        connection, _ = self._socket.accept()
        self.close()
        os.unlink(self.path)
        self._socket, self._serve = connection, self._receive
        self._selector.register(connection, selectors.EVENT_READ, self._serve)

    def _receive(self) -> None:
        try:
            data = self._socket.recv(_MAX_BYTES, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return
        except OSError:
            data = b""
        if not data:
            return self.close()
        question, number = _HEAD.unpack_from(data)
        self._on_question(Question(question), number, data[_HEAD.size :])
