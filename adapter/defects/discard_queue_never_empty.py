"""With no event to ask, an in-order immediate queue is taken to be busy."""

from collections.abc import Sequence

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.immediate import reset_events_are_idle
from adapter.v1.lists import CommandList


def assume_busy(queue: QueueCore, lists: Sequence[CommandList]) -> bool:
    return False


DEFECT = Defect(
    "discard-queue-never-empty",
    ["v1"],
    [reset_events_are_idle.replaced_by(assume_busy)],
    shipped=seen(FIRST, LATEST),
)
