"""The last release returns the error of its wait, and gives nothing back."""

from contextlib import suppress

from adapter.common.failures import on_failure
from adapter.defects._leaks import outlive_context
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.queue import before_closing
from l0sim import ZeError


def wait_or_return(queue: QueueCore) -> None:
    with queue.lock, on_failure(outlive_context, queue.handle):
        with suppress(ZeError):
            queue.lists.submit_batches()
        queue.lists.synchronize()


DEFECT = Defect(
    "failed-release-leaks-queue",
    ["v1"],
    [before_closing.replaced_by(wait_or_return)],
    shipped=seen(FIRST, LATEST),
)
