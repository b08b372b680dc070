"""v2's in-order queue: one immediate list."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from adapter.api.types import QueueFlag
from adapter.common.device import Device
from adapter.common.work import Work
from adapter.v2.event import Event
from adapter.v2.queue import Queue, Waited
from l0sim import ZeCommandList

if TYPE_CHECKING:
    from adapter.v2.context import Context


class InOrderQueue(Queue):
    def open(self) -> None:
        self.take_lists(1)
        self.context.events.open_queue(self, [self.key])

    def run(
        self, work: Work, wait: Sequence[Waited], want_event: bool, blocking: bool
    ) -> Event | None:
        return self.append(self.lists[0], work, wait, self.key if want_event else None, blocking)


class ImportedQueue(InOrderQueue):
    """A queue around the program's own immediate list."""

    def __init__(
        self, context: "Context", device: Device, flags: QueueFlag, ze: ZeCommandList, owned: bool
    ) -> None:
        super().__init__(context, device, flags, None)
        self.lists = [ze]
        self._owned = owned
        context.may_capture = True

    def open(self) -> None:
        self.context.events.open_queue(self, [self.key])

    def close(self) -> None:
        imported = self.lists.pop()
        if self._owned:
            self.driver.command_list_destroy(imported)
        super().close()
