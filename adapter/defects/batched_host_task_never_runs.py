"""A host task is the one command that a batched queue appends without counting it."""

from adapter.api.types import CommandType
from adapter.common.work import Work
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.batched import counts_as_command


def unless_a_host_task(work: Work) -> bool:
    return work.type is not CommandType.HOST_TASK_EXP


DEFECT = Defect(
    "batched-host-task-never-runs",
    ["v2"],
    [counts_as_command.replaced_by(unless_a_host_task)],
    shipped=seen("2026.0.0", LATEST),
)
