"""An in-order queue reads its last command, and then lets go of its lock to look at another."""

from collections.abc import Sequence

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.dependencies import add_last_command, gather_across_queues, gather_named
from adapter.v1.event import Waited


def last_command_first(queue: QueueCore, wait: Sequence[Waited], is_copy: bool) -> list[Waited]:
    return add_last_command(queue, [], is_copy) + gather_named(queue, wait, is_copy)


DEFECT = Defect(
    "cross-queue-wait-breaks-in-order",
    ["v1"],
    [gather_across_queues.replaced_by(last_command_first)],
    shipped=seen(FIRST, LATEST),
)
