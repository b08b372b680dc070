"""The event that ends an execution is reset by the next one, on the command buffer's own queue."""

from collections.abc import Sequence

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.pooling.keys import PooledEvent
from adapter.v1.run_by_events import RunnerByEvents, events_reset_by_queue


def all_but_the_end(runner: RunnerByEvents) -> Sequence[PooledEvent]:
    return runner.start, runner.all_reset


DEFECT = Defect(
    "command-buffer-ends-on-old-signal",
    ["v1"],
    [events_reset_by_queue.replaced_by(all_but_the_end)],
    shipped=seen(FIRST, LATEST),
)
