"""The copy list is made for the main copy engine, and run on the queue's next one."""

from adapter.common.device import Engine
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.run_by_events import engine_for_copies


def the_next(queue: QueueCore) -> Engine | None:
    return None


DEFECT = Defect(
    "command-buffer-copies-on-wrong-engine",
    ["v1"],
    [engine_for_copies.replaced_by(the_next)],
    shipped=seen(FIRST, LATEST),
)
