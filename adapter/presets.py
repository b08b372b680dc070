"""Intel's releases as the Python adapters, each with its known defects and its defaults."""

import itertools
from collections.abc import Iterable, Sequence

from attrs import evolve, frozen

from adapter.api.types import QueueFlag
from adapter.common.device import Device
from adapter.defects import defect_names, find_defect
from adapter.defects.defect import FIRST, LATEST, Span
from adapter.intel.releases import RELEASES, Release
from adapter.pooling.keys import EventKey, EventKind, PooledEvent
from adapter.steps import Replacement
from adapter.v1.context import in_order_flag
from adapter.v1.core import QueueCore
from adapter.v1.mode import prefers_immediate_lists, prefers_in_order_lists
from adapter.v1.supply import release_recycled
from adapter.v2.context import has_graphs, hints_at_offload, queue_kinds
from l0sim import InputError

_OUT_OF_ORDER = QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE
_IN_ORDER_LISTS_DRIVER = (1, 3, 29534)
_OFFLOAD_FLAG_DRIVER = (1, 14, 0)
_OFFLOAD_EXTENSION = "ZEX_intel_experimental_queue_copy_operations_offload_hint"


def _on_pvc(device: Device, driver: tuple[int, ...]) -> bool:
    return device.is_pvc


def _on_pvc_and_dg2(device: Device, driver: tuple[int, ...]) -> bool:
    return (device.is_pvc or device.is_dg2) and device.prefers_immediate_lists(driver)


def _on_recent_drivers(driver: tuple[int, ...]) -> bool:
    return driver >= _IN_ORDER_LISTS_DRIVER


def _if_the_driver_offloads(extensions: Sequence[str], driver: tuple[int, ...]) -> bool:
    return _OFFLOAD_EXTENSION in extensions and driver >= _OFFLOAD_FLAG_DRIVER


def _cache_for_no_queue(queue: QueueCore, pooled: PooledEvent) -> None:
    """Upstream's end for a recycled event: it has no queue, so it is filed as a profiling one."""
    key = EventKey(EventKind.REGULAR, False, True, False, None)
    queue.context.events.release(evolve(pooled, key=key), queue.handle, False)


_DEFAULTS = (
    ("v1", Span(FIRST, "2025.0.0"), prefers_immediate_lists.replaced_by(_on_pvc)),
    ("v1", Span("2025.0.1", "2025.0.5"), prefers_immediate_lists.replaced_by(_on_pvc_and_dg2)),
    ("v1", Span(FIRST, "2025.0.3"), prefers_in_order_lists.replaced_by(_on_recent_drivers)),
    ("v1", Span(FIRST, "2025.0.5"), in_order_flag.replaced_by(lambda: 0)),
    ("v1", Span("2026.2.0", LATEST), release_recycled.replaced_by(_cache_for_no_queue)),
    ("v2", Span("2025.2.0", "2025.2.2"), queue_kinds.replaced_by(lambda: QueueFlag(0))),
    ("v2", Span("2025.3.0", "2025.3.3"), queue_kinds.replaced_by(lambda: _OUT_OF_ORDER)),
    ("v2", Span("2025.2.0", "2025.3.3"), has_graphs.replaced_by(lambda extensions: False)),
    ("v2", Span("2025.2.0", LATEST), hints_at_offload.replaced_by(_if_the_driver_offloads)),
)
"""The steps in which a release differs from today's adapter without being wrong."""


@frozen
class Preset:
    adapter: str
    version: str

    @classmethod
    def parse(cls, name: str) -> "Preset":
        """Read `v1@RELEASE` or `v2@RELEASE`."""
        adapter, _, version = name.partition("@")
        if adapter not in ("v1", "v2"):
            raise InputError.unknown("adapter of a preset", adapter, ("v1", "v2"))
        if version not in RELEASES:
            raise InputError.unknown("release", version, RELEASES)
        Release.parse(f"intel:{version}:{adapter}")  # Refuses a v2 from before there was one.
        return cls(adapter, version)

    @property
    def defects(self) -> list[str]:
        return [
            defect.name
            for defect in map(find_defect, defect_names())
            if self.adapter in defect.adapters
            and defect.shipped is not None
            and defect.shipped.covers(self.version)
        ]

    @property
    def defaults(self) -> list[Replacement]:
        return [
            replacement
            for adapter, span, replacement in _DEFAULTS
            if adapter == self.adapter and span.covers(self.version)
        ]


def spans_of(presets: Iterable[str]) -> str:
    """Return a list of presets in short, as in `v1@2025.0.0 to 2025.0.3, v2@2026.0.0`."""
    named = (preset.partition("@") for preset in presets)
    places = sorted({(adapter, RELEASES.index(version)) for adapter, _, version in named})
    spans = []
    for _, span in itertools.groupby(
        enumerate(places), lambda each: (each[1][0], each[1][1] - each[0])
    ):
        (adapter, first), *rest = (place for _, place in span)
        spans.append(
            f"{adapter}@{RELEASES[first]}" + (f" to {RELEASES[rest[-1][1]]}" if rest else "")
        )
    return ", ".join(spans)
