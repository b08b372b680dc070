"""Before 66c80c9c6, an execution's event had the program's reference, asked for or not."""

from adapter.defects._leaks import outlive_context
from adapter.defects.defect import FIRST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.event import Event
from adapter.v1.lists import CommandList
from adapter.v1.runner import new_execution_event


def always_for_the_program(queue: QueueCore, home: CommandList, want_event: bool) -> Event:
    if not want_event:
        outlive_context(queue.handle)
    return new_execution_event.correct(queue, home, True)


DEFECT = Defect(
    "command-buffer-leaks-unwanted-event",
    ["v1"],
    [new_execution_event.replaced_by(always_for_the_program)],
    shipped=seen(FIRST, "2025.0.5"),
)
