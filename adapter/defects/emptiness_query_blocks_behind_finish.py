"""An out-of-order queue polls its lists under the lock that a finish holds while it waits."""

from adapter.defects.defect import LATEST, Defect, seen
from adapter.v2.out_of_order import OutOfOrder, poll_lists


def under_the_lock(dispatch: OutOfOrder) -> bool:
    with dispatch.queue.lock:
        return dispatch.lists.are_idle()


DEFECT = Defect(
    "emptiness-query-blocks-behind-finish",
    ["v2"],
    [poll_lists.replaced_by(under_the_lock)],
    shipped=seen("2025.3.0", LATEST),
)
