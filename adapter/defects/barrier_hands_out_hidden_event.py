"""An in-order barrier returns the queue's last event, even one that the host cannot see."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.barriers import may_hand_out
from adapter.v1.event import Event


def any_event(last: Event) -> bool:
    return True


DEFECT = Defect(
    "barrier-hands-out-hidden-event",
    ["v1"],
    [may_hand_out.replaced_by(any_event)],
    shipped=seen(FIRST, LATEST),
)
