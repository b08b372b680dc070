"""Before 5ef85703f, a batched host task got its event as an immediate queue's command does."""

from adapter.api.types import CommandType
from adapter.common.work import Work
from adapter.defects.defect import Defect, seen
from adapter.v2.batched import batch_of
from adapter.v2.event import Batch


def unless_a_host_task(work: Work, batch: Batch) -> Batch | None:
    return None if work.type is CommandType.HOST_TASK_EXP else batch


DEFECT = Defect(
    "host-task-event-has-no-batch",
    ["v2"],
    [batch_of.replaced_by(unless_a_host_task)],
    shipped=seen("2026.0.0", "2026.1.2"),
)
