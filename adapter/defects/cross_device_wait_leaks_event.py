"""The event behind a cross-device proxy is retained, and put on no list that would release it."""

from adapter.defects._leaks import leak
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.dependencies import hand_to_proxy
from adapter.v1.event import Event


def retain_and_forget(event: Event, proxy: Event) -> None:
    leak(event)
    for _ in range(proxy.dependencies.count(event)):
        event.drop()
    proxy.dependencies = [other for other in proxy.dependencies if other is not event]


DEFECT = Defect(
    "cross-device-wait-leaks-event",
    ["v1"],
    [hand_to_proxy.replaced_by(retain_and_forget)],
    shipped=seen(FIRST, LATEST),
)
