"""Before 6db9291f2, a finish unlocked its queue to wait, and then retired all of its events."""

from adapter.common.locks import unlocked
from adapter.defects.defect import Defect
from adapter.v1.core import QueueCore
from adapter.v1.immediate import wait_for_last
from l0sim import ZeEvent


def wait_unlocked(queue: QueueCore, last: ZeEvent) -> None:
    with unlocked(queue.lock, queue.settings.unlock_to_wait):
        queue.driver.event_host_synchronize(last)


DEFECT = Defect(
    "finish-completes-other-threads-work", ["v1"], [wait_for_last.replaced_by(wait_unlocked)]
)
