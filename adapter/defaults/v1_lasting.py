"""Where every release of v1 differs from the plain adapter, without drawing an error."""

from weakref import WeakSet

from adapter.common.backend import Backend
from adapter.common.device import Device
from adapter.defaults import Default
from adapter.defects.defect import FIRST, LATEST, Span
from adapter.v1.discard import keep_awaited
from adapter.v1.engines import copy_engine_fills
from adapter.v1.immediate import serves_as
from adapter.v1.imported import imported_list_counts
from adapter.v1.lists import ListKind
from adapter.v1.native_event import stays_complete
from adapter.v1.supply import is_worth_a_retry, kind_for_all_devices

_ALL = Span(FIRST, LATEST)
_fills_on_compute: WeakSet[Backend] = WeakSet()


def _in_any_group(wanted: ListKind, cached: ListKind) -> bool:
    """The main copy engine and the first link engine have the same index."""
    return cached == wanted._replace(ordinal=cached.ordinal)


def _until_a_pattern_is_too_long(backend: Backend, device: Device, pattern_size: int) -> bool:
    """Upstream writes the answer over the setting, which the whole process shares."""
    if not device.copy_engines_can_fill(pattern_size):
        _fills_on_compute.add(backend)
    return backend not in _fills_on_compute


DEFAULTS = (
    # Upstream chooses the kind of event before it knows that the list is immediate.
    Default("v1", _ALL, imported_list_counts.replaced_by(lambda immediate: immediate)),
    # This does harm only where a defect has left the last command out of a wait list.
    Default("v1", _ALL, keep_awaited.replaced_by(lambda queue, last: None)),
    Default("v1", _ALL, copy_engine_fills.replaced_by(_until_a_pattern_is_too_long)),
    Default("v1", _ALL, kind_for_all_devices.replaced_by(lambda queue: queue.mode.event_kind)),
    Default("v1", _ALL, serves_as.replaced_by(_in_any_group)),
    Default("v1", _ALL, stays_complete.replaced_by(lambda: True)),
    # Upstream's retry waits for OUT_OF_RESOURCES, which no result of the driver becomes.
    Default("v1", _ALL, is_worth_a_retry.replaced_by(lambda result: False)),
)
