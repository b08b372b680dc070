"""What tells v2's kinds of queue apart: the list that each command goes to, and when it runs."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from adapter.api.types import CommandType
from adapter.common.work import Work, marker
from adapter.v2.event import Batch, Event, Waited
from l0sim import ZeCommandList

if TYPE_CHECKING:
    from adapter.v2.queue import Queue


class Dispatch:
    """The defaults suit one in-order list. The caller holds the queue's lock to enqueue or wait."""

    batches = False
    """Whether it holds commands back until `flush`."""

    def __init__(self, queue: "Queue") -> None:
        self.lists = queue.lists
        self.appender = queue.appender
        self.queue = queue
        self._steps = queue.context.backend.steps
        self._graphs = queue.graphs
        self._pool = queue.context.events
        self._driver = queue.context.driver

    @abstractmethod
    def open(self) -> None:
        """Take lists and events. If that fails, `close` gives back what it took."""

    @abstractmethod
    def run(
        self, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
    ) -> Event | None:
        """Append `work` to the right list."""

    def events_wait(
        self, wait: Sequence[Waited], want_event: bool, covers_queue: bool
    ) -> Event | None:
        """It `covers_queue` if the program gave no wait list."""
        return self.run(marker(self._driver, CommandType.EVENTS_WAIT), wait, want_event, False)

    def barrier(self, work: Work, wait: Sequence[Waited], want_event: bool) -> Event | None:
        return self.run(work, wait, want_event, False)

    def flush(self) -> None:
        """Submit what it has held back."""

    def flush_batch(self, batch: Batch) -> None:
        """Submit `batch` if it still holds that back."""

    def flush_without_waiting(self) -> None:
        """Submit what it has held back, unless that means waiting for the device."""

    def synchronize(self) -> None:
        self.lists.synchronize()
        self.appender.drop_kept()

    def can_finish(self) -> bool:
        return True

    def is_empty(self) -> bool:
        return self.lists.are_idle()

    def native_list(self) -> ZeCommandList:
        return self.lists.ze[0]

    def capture_list(self) -> ZeCommandList:
        return self.lists.ze[0]

    def expect_capture(self) -> None:
        """Note that a capture may begin on the queue's list without its knowing."""

    def will_be_forked(self, wait: Sequence[Waited]) -> bool:
        """Whether the driver may pull this queue into another's capture, for its wait list."""
        if not self._graphs.may_capture:
            return False
        others = (e.queue for e in wait if isinstance(e, Event) and e.queue is not self.queue)
        return any(
            other and not other.destroyed and other.lists.first_captures() for other in others
        )

    def close(self) -> None:
        """Give back the lists."""
        self.lists.give_back()
