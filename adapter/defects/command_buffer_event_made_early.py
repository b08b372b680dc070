"""Since 66c80c9c6, an execution's event is on the queue's list before the list starts it."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v1.runner import Execution, prepare_execution


def make_the_event(execution: Execution) -> None:
    execution.own_event()


DEFECT = Defect(
    "command-buffer-event-made-early",
    ["v1"],
    [prepare_execution.replaced_by(make_the_event)],
    shipped=seen("2025.1.0", LATEST),
)
