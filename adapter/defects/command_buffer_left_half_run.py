"""An enqueue of a command buffer returns at its first error, with some of its lists submitted."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.recovery import undo
from adapter.v1.runner import Execution, Runner, abandon_execution


def as_any_command(runner: Runner, execution: Execution) -> None:
    undo(execution.queue, execution.held, execution.event if execution.want_event else None)


DEFECT = Defect(
    "command-buffer-left-half-run",
    ["v1"],
    [abandon_execution.replaced_by(as_any_command)],
    shipped=seen(FIRST, LATEST),
)
