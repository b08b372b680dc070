"""An events-wait makes its finished event the queue's last, whatever came while it was unlocked."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.barriers import note_host_wait
from adapter.v1.event import Event


def always_the_last(event: Event) -> None:
    event.queue.last = event


DEFECT = Defect(
    "events-wait-displaces-last-command",
    ["v1"],
    [note_host_wait.replaced_by(always_the_last)],
    shipped=seen(FIRST, LATEST),
)
