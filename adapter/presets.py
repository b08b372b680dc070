"""Intel's releases as the Python adapters, each with its known defects and its defaults."""

import itertools
from collections.abc import Iterable

from attrs import frozen

from adapter.defaults import all_defaults
from adapter.defects import defect_names, find_defect
from adapter.intel.releases import RELEASES, Release
from adapter.steps import Replacement
from l0sim import InputError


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
            for adapter, span, replacement in all_defaults()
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
