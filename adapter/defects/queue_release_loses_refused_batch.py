"""A queue's destructor tries to finish once, and ignores any error."""

from contextlib import suppress

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.queue import Queue, finish_before_end
from l0sim import ZeError


def try_once(queue: Queue) -> None:
    with suppress(ZeError):
        queue.finish()


DEFECT = Defect(
    "queue-release-loses-refused-batch",
    ["v2"],
    [finish_before_end.replaced_by(try_once)],
    shipped=seen("2026.0.0", LATEST),
)
