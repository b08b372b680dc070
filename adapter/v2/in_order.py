"""v2's in-order queue: one immediate list."""

from collections.abc import Sequence

from adapter.common.work import Work
from adapter.v2.dispatch import Dispatch
from adapter.v2.event import Event, Waited
from adapter.v2.queue import Queue
from l0sim import ZeCommandList


class InOrder(Dispatch):
    def open(self) -> None:
        self.lists.take(1)
        self._pool.open_queue(self.queue, [self.appender.key])

    def run(
        self, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
    ) -> Event | None:
        key = self.appender.key if want_event else None
        return self.appender.append(self.lists.ze[0], work, wait, key, blocking)


class OnImportedList(InOrder):
    """The list is the program's own."""

    def __init__(self, ze: ZeCommandList, owned: bool, queue: Queue) -> None:
        super().__init__(queue)
        self.lists.ze.append(ze)
        self._owned = owned
        self._graphs.may_capture = True

    def open(self) -> None:
        self._pool.open_queue(self.queue, [self.appender.key])

    def close(self) -> None:
        imported = self.lists.ze.pop()
        if self._owned:
            self._driver.command_list_destroy(imported)
        super().close()
