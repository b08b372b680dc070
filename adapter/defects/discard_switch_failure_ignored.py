"""A discard queue goes on to another list although it could not make the event for that."""

from contextlib import suppress

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.discard import leave_list
from adapter.v1.lists import CommandList
from l0sim import ZeError


def unchecked(queue: QueueCore, command_list: CommandList) -> None:
    with suppress(ZeError):
        leave_list.correct(queue, command_list)


DEFECT = Defect(
    "discard-switch-failure-ignored",
    ["v1"],
    [leave_list.replaced_by(unchecked)],
    shipped=seen(FIRST, LATEST),
)
