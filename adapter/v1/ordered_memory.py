"""v1's queue-ordered memory. Every command has an event, so every free has one."""

from collections.abc import Sequence
from typing import cast

from adapter.api import handles
from adapter.common import ordered_memory
from adapter.common.work import Work
from adapter.v1.event import Event


class OrderedMemory(ordered_memory.OrderedMemory):
    def must_follow(self, block: ordered_memory.FreedBlock) -> bool:
        is_behind = self.in_order and block.owner is self
        return not (is_behind or cast(Event, block.freed).completed)

    def drop_unneeded(self, block: ordered_memory.FreedBlock, allocation: Work) -> None:
        block.forget_free()

    def submit_allocation(
        self,
        work: Work,
        wait: Sequence[handles.Event],
        freed: handles.Event | None,
        want_event: bool,
    ) -> handles.Event | None:
        def own(event: Event) -> None:
            if freed is not None:
                freed.hold()
                event.owns = (freed,)

        work.batchable, work.appended = True, own
        return self.submit(work, wait, want_event)

    def submit_free(
        self, work: Work, wait: Sequence[handles.Event], want_event: bool
    ) -> handles.Event | None:
        return self.submit(work, wait, want_event)
