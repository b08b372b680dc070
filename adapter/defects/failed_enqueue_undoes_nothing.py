"""An enqueue returns at its first error, with the references and the list that it had taken."""

from adapter.defects._leaks import outlive_context
from adapter.defects._listless import leave
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.event import Event, Waited
from adapter.v1.recovery import clear_away


def just_return(queue: QueueCore, waits: list[Waited], for_program: Event | None) -> None:
    for event in (*waits, for_program):
        if isinstance(event, Event):
            outlive_context(event.queue.handle)
            leave(event)
        elif event is not None:
            outlive_context(event)


DEFECT = Defect(
    "failed-enqueue-undoes-nothing",
    ["v1"],
    [clear_away.replaced_by(just_return)],
    shipped=seen(FIRST, LATEST),
)
