"""The defaults of v1's queues and events."""

from collections.abc import Sequence

from adapter.api.types import CommandType
from adapter.common.device import Device
from adapter.defaults import Default
from adapter.defects.defect import FIRST, LATEST, Span
from adapter.defects.discard_events_filed_as_profiling import as_of_no_queue
from adapter.v1.barriers import barrier_is_multi_device, barriers_left_active
from adapter.v1.context import in_order_flag
from adapter.v1.core import QueueCore
from adapter.v1.engines import copy_engine_copies
from adapter.v1.event import Event, Waited, cleaned_on_release
from adapter.v1.mode import prefers_immediate_lists, prefers_in_order_lists, wants_low_power
from adapter.v1.slots import uncached_events_stand_alone
from adapter.v1.supply import discard_cache_key, release_recycled
from l0sim import MemoryType, ZeDevice

_IN_ORDER_LISTS_DRIVER = (1, 3, 29534)


def _on_pvc(device: Device, driver: tuple[int, ...]) -> bool:
    return device.is_pvc


def _on_pvc_and_dg2(device: Device, driver: tuple[int, ...]) -> bool:
    return (device.is_pvc or device.is_dg2) and device.prefers_immediate_lists(driver)


def _on_recent_drivers(driver: tuple[int, ...]) -> bool:
    return driver >= _IN_ORDER_LISTS_DRIVER


def _under_own_device(event: Event) -> ZeDevice:
    """A recycled event gets a new object, which has forgotten that it was for all devices."""
    assert event.pooled is not None
    event.pooled.key = event.key._replace(device=event.queue.device.ze)
    return event.queue.device.ze


def _all_that_are_active(queue: QueueCore) -> Sequence[Waited]:
    return queue.active_barriers


def _if_low_power(queue: QueueCore) -> bool:
    """Until 3988eed08 the one flag was passed in the place of the other."""
    return queue.mode.interrupts


def _with_link_engines(device: Device, types: set[MemoryType]) -> bool:
    """From b0bd146a4 to 67ca46d9d, only a card with both kinds of copy engine used one for USM."""
    return not device.is_integrated and len({each.ordinal for each in device.copy_engines}) > 1


DEFAULTS = tuple(
    Default("v1", Span(first, last), replacement)
    for first, last, replacement in (
        (FIRST, "2025.0.0", prefers_immediate_lists.replaced_by(_on_pvc)),
        ("2025.0.1", "2025.0.5", prefers_immediate_lists.replaced_by(_on_pvc_and_dg2)),
        (FIRST, "2025.0.3", prefers_in_order_lists.replaced_by(_on_recent_drivers)),
        (FIRST, "2025.0.5", in_order_flag.replaced_by(lambda: 0)),
        (FIRST, "2025.0.5", wants_low_power.replaced_by(lambda flags: False)),
        (FIRST, "2025.1.1", barriers_left_active.replaced_by(_all_that_are_active)),
        (FIRST, "2025.1.1", cleaned_on_release.replaced_by(lambda: [CommandType.EVENTS_WAIT])),
        (FIRST, "2025.2.2", uncached_events_stand_alone.replaced_by(lambda: False)),
        ("2025.1.0", "2025.1.1", copy_engine_copies.replaced_by(_with_link_engines)),
        ("2025.1.0", "2026.1.2", barrier_is_multi_device.replaced_by(_if_low_power)),
        (FIRST, LATEST, discard_cache_key.replaced_by(_under_own_device)),
        # It does no harm here, as no lookup finds a profiling event.
        ("2026.2.0", LATEST, release_recycled.replaced_by(as_of_no_queue)),
    )
)
