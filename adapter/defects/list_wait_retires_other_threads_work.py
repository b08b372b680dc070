"""A queue is unlocked while it waits for an immediate list, and then retires all of that list."""

from adapter.defects.defect import Defect
from adapter.v1.immediate import ImmediateQueue, wait_for_list
from adapter.v1.lists import CommandList


def cover_what_is_there_now(queue: ImmediateQueue, command_list: CommandList) -> int:
    wait_for_list(queue, command_list)
    return command_list.appended


DEFECT = Defect(
    "list-wait-retires-other-threads-work", {"v1": {"wait_for_list": cover_what_is_there_now}}
)
