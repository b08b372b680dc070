"""Intel's releases as the Python adapters, each with its known defects and its defaults."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from attrs import frozen

from adapter.api.types import QueueFlag
from adapter.common.device import Device
from adapter.defects import find_defect
from adapter.intel.releases import RELEASES, Release
from adapter.v1.discard import cache_for_no_queue
from l0sim import InputError

_FIRST, _LATEST = RELEASES[0], RELEASES[-1]
_IN_ORDER_LISTS_DRIVER = (1, 3, 29534)
_OFFLOAD_FLAG_DRIVER = (1, 14, 0)
_OFFLOAD_EXTENSION = "ZEX_intel_experimental_queue_copy_operations_offload_hint"


class Span(NamedTuple):
    """The releases from `first` to `last`."""

    first: str
    last: str
    seen: str = ""
    """Where Intel's binary showed it. The rest is inferred from tags, dates and strings."""

    def covers(self, version: str) -> bool:
        return RELEASES.index(self.first) <= RELEASES.index(version) <= RELEASES.index(self.last)


def _seen(first: str, last: str) -> Span:
    return Span(first, last, seen=first if first == last else f"{first} to {last}")


SHIPPED = {
    "event-cache-mixed-kinds": _seen(_FIRST, "2025.0.3"),
    "command-buffer-start-reset-early": _seen(_FIRST, "2025.0.5"),
    "counter-event-on-unordered-list": _seen(_FIRST, "2025.0.5"),
    "events-wait-out-event-leak": _seen(_FIRST, "2025.0.5"),
    "internal-event-never-destroyed": _seen(_FIRST, "2025.0.5"),
    "blocking-copy-left-in-batch": _seen(_FIRST, "2025.2.2"),
    "events-wait-skips-open-batch": _seen(_FIRST, "2025.2.2"),
    "launch-properties-rejected": _seen(_FIRST, "2025.2.2"),
    "recycled-event-stale-profiling": _seen(_FIRST, "2026.1.2"),
    "barrier-hands-out-hidden-event": _seen(_FIRST, _LATEST),
    "barrier-without-event-leaks-last": _seen(_FIRST, _LATEST),
    "barrier-misses-busy-engine": _seen(_FIRST, _LATEST),
    "cached-list-on-wrong-engine-group": _seen(_FIRST, _LATEST),
    "cross-device-proxy-breaks-in-order": _seen(_FIRST, _LATEST),
    "cross-device-proxy-left-in-batch": _seen(_FIRST, _LATEST),
    "cross-device-proxy-reset-early": _seen(_FIRST, _LATEST),
    "cross-device-wait-abandons-list": _seen(_FIRST, _LATEST),
    "cross-device-wait-leaks-event": _seen(_FIRST, _LATEST),
    "cross-queue-wait-breaks-in-order": _seen(_FIRST, _LATEST),
    "cross-queue-wait-keeps-event-locked": _seen(_FIRST, _LATEST),
    "finish-mistakes-reused-event": _seen(_FIRST, _LATEST),
    "events-wait-displaces-last-command": Span(_FIRST, _LATEST, seen=f"2025.3.0 to {_LATEST}"),
    "list-wait-retires-other-threads-work": _seen(_FIRST, _LATEST),
    "serialized-barrier-uses-freed-event": _seen(_FIRST, _LATEST),
    "discard-queue-never-polled": _seen(_FIRST, _LATEST),
    "finish-trusts-last-command": _seen(_FIRST, _LATEST),
    "internal-event-slots-never-returned": _seen(_FIRST, _LATEST),
    "native-event-null-properties": _seen(_FIRST, _LATEST),
    "sync-list-wrong-in-order-flag": _seen("2025.1.0", "2025.1.1"),
    "event-release-reads-deleted-event": Span("2025.1.0", "2025.2.2", seen="2025.1.0 and 2025.1.1"),
    "discard-queue-events-never-destroyed": _seen("2025.1.0", _LATEST),
    "barrier-event-released-twice": _seen("2025.2.0", "2026.1.2"),
    "command-buffer-ends-on-old-signal": _seen("2025.2.0", _LATEST),
    "ooo-barrier-holds-one-list": _seen("2025.3.0", "2025.3.3"),
    "event-pool-per-event-piles-up": _seen("2025.3.0", "2026.0.0"),
    "events-wait-covers-one-list": _seen("2025.3.0", _LATEST),
    "native-event-bad-queue": _seen("2025.3.0", _LATEST),
    "uncached-internal-pools-leak": _seen("2025.3.0", _LATEST),
    "graph-capture-on-wrong-list": Span("2026.0.0", "2026.1.2", seen="2026.1.1 and 2026.1.2"),
    "batch-not-submitted-for-immediate-queue": _seen("2026.0.0", _LATEST),
    "empty-native-event-reset-in-use": _seen("2026.0.0", _LATEST),
    "native-handle-leaves-batch-open": _seen("2026.0.0", _LATEST),
    "wait-uses-freed-batched-queue": _seen("2026.0.0", _LATEST),
    "profiling-events-never-reused": _seen("2026.2.0", _LATEST),
}
"""The releases that have each defect. The other defects are in none of `RELEASES`."""


def _on_pvc(device: Device, driver: tuple[int, ...]) -> bool:
    return device.is_pvc


def _on_pvc_and_dg2(device: Device, driver: tuple[int, ...]) -> bool:
    return (device.is_pvc or device.is_dg2) and device.prefers_immediate_lists(driver)


def _on_recent_drivers(driver: tuple[int, ...]) -> bool:
    return driver >= _IN_ORDER_LISTS_DRIVER


def _if_the_driver_offloads(extensions: Sequence[str], driver: tuple[int, ...]) -> bool:
    return _OFFLOAD_EXTENSION in extensions and driver >= _OFFLOAD_FLAG_DRIVER


_DEFAULTS = (
    ("v1", Span(_FIRST, "2025.0.0"), "prefers_immediate_lists", _on_pvc),
    ("v1", Span("2025.0.1", "2025.0.5"), "prefers_immediate_lists", _on_pvc_and_dg2),
    ("v1", Span(_FIRST, "2025.0.3"), "prefers_in_order_lists", _on_recent_drivers),
    ("v1", Span(_FIRST, "2025.0.5"), "in_order_flag", 0),
    ("v1", Span("2026.2.0", _LATEST), "release_recycled", cache_for_no_queue),
    ("v2", Span("2025.2.0", "2025.2.2"), "queue_kinds", QueueFlag(0)),
    ("v2", Span("2025.3.0", "2025.3.3"), "queue_kinds", QueueFlag.OUT_OF_ORDER_EXEC_MODE_ENABLE),
    ("v2", Span("2025.2.0", "2025.3.3"), "has_graphs", False),
    ("v2", Span("2025.2.0", _LATEST), "hints_at_offload", _if_the_driver_offloads),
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
            name
            for name, span in SHIPPED.items()
            if span.covers(self.version) and self.adapter in find_defect(name).steps
        ]

    @property
    def defaults(self) -> Mapping[str, object]:
        return {
            step: value
            for adapter, span, step, value in _DEFAULTS
            if adapter == self.adapter and span.covers(self.version)
        }


def describe_releases(defect: str) -> str:
    """Return which releases have `defect`, and how that is known."""
    if defect not in SHIPPED:
        return f"none since {_FIRST} (inferred)"
    first, last, seen = SHIPPED[defect]
    releases = first if first == last else f"{first} to {last}"
    if seen == releases:
        return f"{releases} (seen on Intel's binaries)"
    evidence = f"seen on Intel's {seen}, else inferred" if seen else "inferred"
    return f"{releases} ({evidence})"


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
