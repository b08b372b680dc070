"""Only a list that is new to the queue, or fresh from the cache, waits for its barriers."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.batched import lags_barrier
from adapter.v1.batching import RegularList
from adapter.v1.core import QueueCore


def never(queue: QueueCore, command_list: RegularList) -> bool:
    return False


DEFECT = Defect(
    "open-batch-passes-barrier",
    ["v1"],
    [lags_barrier.replaced_by(never)],
    shipped=seen(FIRST, LATEST),
)
