"""A queue takes its last command for the end of its work, although a proxy follows that."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.batched import outlasts_last_command
from adapter.v1.mode import QueueMode


def never(mode: QueueMode) -> bool:
    return False


DEFECT = Defect(
    "release-misses-batch-proxy",
    ["v1"],
    [outlasts_last_command.replaced_by(never)],
    shipped=seen(FIRST, LATEST),
)
