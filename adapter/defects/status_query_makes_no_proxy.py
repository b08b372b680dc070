"""Only a wait makes the proxy through which the host sees a device-scope event."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.event import Event, prepare_poll


def only_submit(event: Event) -> None:
    event.queue.lists.submit_batch_of(event)


DEFECT = Defect(
    "status-query-makes-no-proxy",
    ["v1"],
    [prepare_poll.replaced_by(only_submit)],
    shipped=seen(FIRST, LATEST),
)
