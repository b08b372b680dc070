"""Keeps a queue sound when the driver refuses a call in the middle of a command.

Appends cannot be taken back, so part of the command may stay on a list with no event behind it.
What that part needs is left over with the queue until the host has waited for all its engines.
Nothing here blocks: earlier work may wait for something that the caller has yet to do.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from adapter.common.work import Append
from adapter.v1.event import Event, Waited
from l0sim import ZeError

if TYPE_CHECKING:
    from adapter.v1.queue import Queue


class Attempt:
    """A block that enqueues one command. Its references are given back if the driver fails."""

    __slots__ = ("_event", "_queue", "waits")

    def __init__(self, queue: "Queue") -> None:
        self._queue = queue
        self._event: Event | None = None
        """The event that the program gets, unless the command fails."""
        self.waits: list[Waited] = []
        """The held events that the command waits for, until its own event takes them over."""

    def __enter__(self) -> "Attempt":
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, ZeError):
            self._undo()

    def record(self, event: Event, append: Append) -> Event:
        """Append the command that signals `event`, which is the newest of its list."""
        home = event.home
        if event.for_program:
            self._event = event
        assert home is not None
        try:
            append(home.ze, event.ze, [other.ze for other in self.waits] if self.waits else ())
        except ZeError:
            # Nothing will signal it, so it must leave the list before anything waits for it.
            self.waits.append(home.events.pop())
            event.clean_up()
            raise
        event.dependencies, self.waits = self.waits, []
        return event

    def _undo(self) -> None:
        queue, entered = self._queue, self._queue.entered_after
        if queue.last is None and entered and not (entered.destroyed or entered.cleaned):
            queue.last = entered
        leave_over(queue, self.waits)
        queue.gather_stray_lists()
        if self._event is not None:
            self._event.user_references -= 1
            self._event.drop()


def leave_over(queue: "Queue", held: Sequence[Waited]) -> None:
    queue.leftovers = [*(queue.leftovers or ()), *held]


def settle(queue: "Queue") -> None:
    """Wait for what failed commands have left on the lists, and let go of its events."""
    if (leftovers := queue.leftovers) is not None:
        queue.submit_batches()
        queue.wait_for_engines()
        queue.leftovers = None
        for event in leftovers:
            event.drop()
