"""Before bd5ed3750, nothing signalled a counter-based proxy, as the host may not."""

from collections.abc import Sequence

from adapter.defects.defect import Defect
from adapter.pooling.keys import EventKind
from adapter.v1.dependencies import signal_proxy
from adapter.v1.event import Event
from l0sim import ZeCommandList, ZeEvent


def skip_the_signal(target: ZeCommandList, proxy: Event, wait: Sequence[ZeEvent]) -> None:
    if proxy.key.kind is EventKind.REGULAR:
        signal_proxy.correct(target, proxy, wait)
    else:
        proxy.context.driver.command_list_append_wait_on_events(target, wait)


DEFECT = Defect(
    "cross-device-counter-proxy-unsignalled", ["v1"], [signal_proxy.replaced_by(skip_the_signal)]
)
