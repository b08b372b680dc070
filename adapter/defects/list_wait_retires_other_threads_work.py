"""A queue is unlocked while it waits for an immediate list, and then retires all of that list."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.immediate import wait_for_list
from adapter.v1.lists import CommandList


def cover_what_is_there_now(queue: QueueCore, command_list: CommandList) -> int:
    wait_for_list.correct(queue, command_list)
    return command_list.appended


DEFECT = Defect(
    "list-wait-retires-other-threads-work",
    ["v1"],
    [wait_for_list.replaced_by(cover_what_is_there_now)],
    shipped=seen(FIRST, LATEST),
)
