"""The host finishes only an in-order queue before it maps."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.core import QueueCore
from adapter.v1.maps import follows_queue


def if_in_order(queue: QueueCore) -> bool:
    return queue.mode.in_order


DEFECT = Defect(
    "host-map-ignores-barrier",
    ["v1"],
    [follows_queue.replaced_by(if_in_order)],
    shipped=seen(FIRST, LATEST),
)
