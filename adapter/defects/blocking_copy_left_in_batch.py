"""Before d6eafe112, a batch with room left stayed open even if its newest command was blocking."""

from adapter.defects.defect import FIRST, Defect, seen
from adapter.v1.batching import Batch, batch_stays_open


def stays_open_until_full(batch: Batch, length: int, blocking: bool) -> bool:
    return length < batch.size


DEFECT = Defect(
    "blocking-copy-left-in-batch",
    ["v1"],
    [batch_stays_open.replaced_by(stays_open_until_full)],
    shipped=seen(FIRST, "2025.2.2"),
)
