"""Where every release of v1 differs from the plain adapter, without drawing an error."""

from adapter.defaults import Default
from adapter.defects.defect import FIRST, LATEST, Span
from adapter.v1.immediate import serves_as
from adapter.v1.lists import ListKind
from adapter.v1.native_event import stays_complete
from adapter.v1.supply import is_worth_a_retry, kind_for_all_devices

_ALL = Span(FIRST, LATEST)


def _in_any_group(wanted: ListKind, cached: ListKind) -> bool:
    """The main copy engine and the first link engine have the same index."""
    return cached == wanted._replace(ordinal=cached.ordinal)


DEFAULTS = (
    Default("v1", _ALL, kind_for_all_devices.replaced_by(lambda queue: queue.mode.event_kind)),
    Default("v1", _ALL, serves_as.replaced_by(_in_any_group)),
    Default("v1", _ALL, stays_complete.replaced_by(lambda: True)),
    # Upstream's retry waits for OUT_OF_RESOURCES, which no result of the driver becomes.
    Default("v1", _ALL, is_worth_a_retry.replaced_by(lambda result: False)),
)
