"""An event asks its queue, which it does not hold, whether its batch is still open."""

from adapter.api.types import NullDereference
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.event import Batch, Event, submit_batch


class WildCall(NullDereference):
    def __str__(self) -> str:
        return f"the adapter called the virtual function `{self.member}` of a freed queue"


def ask_the_queue(event: Event, batch: Batch) -> None:
    assert event.queue is not None
    found = event.queue.memory.at_address_of(event.queue)
    if found is None:
        raise WildCall("submit_batch")
    found.submit_batch(batch)


DEFECT = Defect(
    "wait-uses-freed-batched-queue",
    ["v2"],
    [submit_batch.replaced_by(ask_the_queue)],
    shipped=seen("2026.0.0", LATEST),
)
