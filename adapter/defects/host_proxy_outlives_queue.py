"""A wait makes a proxy even for an event that is complete, whose queue may have been released."""

from adapter.common.settings import ScopeMode
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.event import Event
from adapter.v1.proxies import needs_proxy


def even_if_complete(event: Event) -> bool:
    is_on_demand = event.queue.mode.scope is ScopeMode.PROXY_ON_DEMAND
    return not event.host_visible if is_on_demand else needs_proxy.correct(event)


DEFECT = Defect(
    "host-proxy-outlives-queue",
    ["v1"],
    [needs_proxy.replaced_by(even_if_complete)],
    shipped=seen(FIRST, LATEST),
)
