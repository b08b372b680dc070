"""A wait makes a proxy even for an event that is complete, whose queue may have been released."""

from adapter.defects._leaks import let_go_of_context
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.event import Event
from adapter.v1.proxies import needs_proxy


def even_if_complete(event: Event) -> bool:
    if not (event.host_visible or event.queue.handle.held):
        let_go_of_context(event.queue.handle)
    return not event.host_visible


DEFECT = Defect(
    "host-proxy-outlives-queue",
    ["v1"],
    [needs_proxy.replaced_by(even_if_complete)],
    shipped=seen(FIRST, LATEST),
)
