"""Before 668c5e5df, the host signalled a regular proxy at once, and only its list waited."""

from collections.abc import Sequence

from adapter.defects.defect import Defect
from adapter.pooling.keys import EventKind
from adapter.v1.dependencies import signal_proxy
from adapter.v1.event import Event
from l0sim import ZeCommandList, ZeEvent


def signal_from_the_host(target: ZeCommandList, proxy: Event, wait: Sequence[ZeEvent]) -> None:
    if proxy.key.kind is EventKind.REGULAR:
        proxy.context.driver.command_list_append_wait_on_events(target, wait)
        proxy.context.driver.event_host_signal(proxy.ze)
    else:
        signal_proxy.correct(target, proxy, wait)


DEFECT = Defect(
    "cross-device-proxy-signalled-early", ["v1"], [signal_proxy.replaced_by(signal_from_the_host)]
)
