"""v2's queue-ordered memory. A free gets an event only where the next user needs one."""

from collections.abc import Sequence

from adapter.api.handles import Event
from adapter.common import ordered_memory
from adapter.common.work import Work
from adapter.steps import step


class OrderedMemory(ordered_memory.OrderedMemory):
    def must_follow(self, block: ordered_memory.FreedBlock) -> bool:
        return self.context.backend.steps[reuse_waits](self.in_order)

    def drop_unneeded(self, block: ordered_memory.FreedBlock, allocation: Work) -> None:
        # As upstream, the allocation has its own event by then.
        allocation.appended = lambda _: block.forget_free()

    def submit_allocation(
        self, work: Work, wait: Sequence[Event], freed: Event | None, want_event: bool
    ) -> Event | None:
        return self.submit(work, wait, want_event)

    def submit_free(self, work: Work, wait: Sequence[Event], want_event: bool) -> Event | None:
        event = self.submit(work, wait, want_event or not self.in_order)
        if event is None or want_event:
            return event
        self.context.backend.steps[release_unwanted](event)
        return None


@step
def reuse_waits(in_order: bool) -> bool:
    """An out-of-order queue may put the allocation on another list than the free."""
    return not in_order


@step
def release_unwanted(event: Event) -> None:
    """The block holds the event of its free, and the program has no reference to give back."""
    event.drop()
