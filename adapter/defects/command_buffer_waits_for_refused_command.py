"""A command's event is among the command buffer's before the driver has taken the command."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.pooling.keys import PooledEvent
from adapter.v1.recorded_lists import RecordedLists, note_refused_command
from l0sim import ZeCommandList


def count_it(lists: RecordedLists, target: ZeCommandList, event: PooledEvent | None) -> None:
    lists.latest = target
    if event is not None:
        lists.events.append(event)
    if target is lists.copy:
        lists.copies.append(((), None))


DEFECT = Defect(
    "command-buffer-waits-for-refused-command",
    ["v1"],
    [note_refused_command.replaced_by(count_it)],
    shipped=seen(FIRST, LATEST),
)
