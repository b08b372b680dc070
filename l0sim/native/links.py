"""A thread at the other end of the server's sockets, and the call that it is in."""

import socket
import struct
from contextlib import suppress

from attrs import define, field

from l0sim.core.scheduler import Thread
from l0sim.native.clients import Client
from l0sim.native.lull import Who
from l0sim.native.mailboxes import Mailbox
from l0sim.native.protocol import MOST_SLOTS, NOTICE, TOLD_BYTES

_HEAD = struct.Struct("4Q")
_SLOTS = [struct.Struct(f"{_HEAD.size}x{count}Q") for count in range(MOST_SLOTS + 1)]
MAX_REQUEST_BYTES = _SLOTS[-1].size + TOLD_BYTES


@define(eq=False)
class Link:
    """A socket. It belongs to a thread of a client, or else to the client as a whole."""

    connection: socket.socket
    who: Who
    client: Client | None = None
    thread: Thread | None = None
    closed: bool = False
    function: int = -1
    """That of the call that the thread is in, if any."""
    slots: tuple[int, ...] = field(default=(), repr=False)
    place: bytes = field(default=b"", repr=False)
    mailbox: Mailbox | None = None

    def take(self, request: bytes) -> None:
        """Take the thread's next call, as `c/link.c` lays it out."""
        self.function, thread_id, mailbox, count = _HEAD.unpack_from(request)
        slots = _SLOTS[count]
        self.slots, self.place = slots.unpack_from(request), request[slots.size :]
        if self.thread is None:
            self.who = Who(self.who.pid, thread_id)
        elif self.client is not None:
            self.mailbox = self.client.mailboxes[mailbox]

    def reply(self, result: int, invites: bool = False) -> None:
        """If it `invites` the next call to the mailbox, that must be collected."""
        if self.client is not None:
            for notice in self.client.notices.due_after(self.function):
                if not (self.mailbox and self.mailbox.answer(NOTICE, False)):
                    self._send(NOTICE.to_bytes(8, "little"))
                self._send(notice)
        self.function = -1
        if not (self.mailbox and self.mailbox.answer(result, invites)):
            self._send(result.to_bytes(8, "little"))

    def _send(self, data: bytes) -> None:
        with suppress(OSError):  # The end of the process is noticed when the socket is read.
            self.connection.send(data)
