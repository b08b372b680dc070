"""The event that a command buffer waits for is a discarded one, which its queue resets at once."""

from adapter.api.types import CommandType
from adapter.defects.defect import LATEST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.event import Event
from adapter.v1.lists import CommandList
from adapter.v1.runner import new_execution_event


def like_any_commands(queue: QueueCore, home: CommandList, want_event: bool) -> Event:
    kind = CommandType.ENQUEUE_COMMAND_BUFFER_EXP
    return queue.supply.create(kind, home, for_program=want_event, discarded=not want_event)


DEFECT = Defect(
    "command-buffer-waits-for-recycled-event",
    ["v1"],
    [new_execution_event.replaced_by(like_any_commands)],
    shipped=seen("2025.3.0", LATEST),
)
