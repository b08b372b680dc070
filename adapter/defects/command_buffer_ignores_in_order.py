"""Before 2c3db768e, only in-order driver lists kept the order of an in-order command buffer."""

from collections.abc import Sequence

from adapter.defects.defect import Defect, seen
from adapter.pooling.keys import PooledEvent
from adapter.v1.recorded_lists import RecordedLists, predecessors


def only_those_named(lists: RecordedLists, named: Sequence[PooledEvent]) -> Sequence[PooledEvent]:
    return named


DEFECT = Defect(
    "command-buffer-ignores-in-order",
    ["v1"],
    [predecessors.replaced_by(only_those_named)],
    shipped=seen("2025.0.4", "2025.2.2"),
)
