"""A batched queue borrows the pool of its batches' events without its own profiling flag."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.batched import batches_record_times


def never(queue_profiles: bool) -> bool:
    return False


DEFECT = Defect(
    "batched-queue-has-no-times",
    ["v2"],
    [batches_record_times.replaced_by(never)],
    shipped=seen("2026.0.0", LATEST),
)
