"""The defaults of v1's queues and events."""

from attrs import evolve

from adapter.common.device import Device
from adapter.defaults import Default
from adapter.defects.defect import FIRST, LATEST, Span
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.v1.context import in_order_flag
from adapter.v1.core import QueueCore
from adapter.v1.mode import prefers_immediate_lists, prefers_in_order_lists
from adapter.v1.supply import release_recycled

_IN_ORDER_LISTS_DRIVER = (1, 3, 29534)


def _on_pvc(device: Device, driver: tuple[int, ...]) -> bool:
    return device.is_pvc


def _on_pvc_and_dg2(device: Device, driver: tuple[int, ...]) -> bool:
    return (device.is_pvc or device.is_dg2) and device.prefers_immediate_lists(driver)


def _on_recent_drivers(driver: tuple[int, ...]) -> bool:
    return driver >= _IN_ORDER_LISTS_DRIVER


def _cache_for_no_queue(queue: QueueCore, pooled: PooledEvent) -> None:
    """Upstream's end for a recycled event: it has no queue, so it is filed as a profiling one."""
    key = EventKey(EventKind.REGULAR, False, True, False, None)
    queue.context.events.release(evolve(pooled, key=key), queue.handle, False)


DEFAULTS = (
    Default("v1", Span(FIRST, "2025.0.0"), prefers_immediate_lists.replaced_by(_on_pvc)),
    Default(
        "v1", Span("2025.0.1", "2025.0.5"), prefers_immediate_lists.replaced_by(_on_pvc_and_dg2)
    ),
    Default("v1", Span(FIRST, "2025.0.3"), prefers_in_order_lists.replaced_by(_on_recent_drivers)),
    Default("v1", Span(FIRST, "2025.0.5"), in_order_flag.replaced_by(lambda: 0)),
    Default("v1", Span("2026.2.0", LATEST), release_recycled.replaced_by(_cache_for_no_queue)),
)
