"""A proxy for the host waits for its own event alone, yet becomes its queue's last command."""

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.event import Event, Waited
from adapter.v1.proxies import awaited_by_proxy


def nothing_else(event: Event) -> list[Waited]:
    return []


DEFECT = Defect(
    "host-proxy-breaks-in-order",
    ["v1"],
    [awaited_by_proxy.replaced_by(nothing_else)],
    shipped=seen(FIRST, LATEST),
)
