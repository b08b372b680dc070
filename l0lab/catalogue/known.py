"""An entry as a report names it."""

import re
from collections.abc import Iterable, Mapping

from adapter.intel.releases import FIRST_WITH_V2, RELEASES, Release, choice_of
from l0lab.catalogue.entry import Entry
from l0lab.catalogue.observations import observations
from l0lab.results.finding import KnownBug

_REFERENCE = re.compile(r"(unified-runtime|intel/llvm|pytorch/pytorch) (?:#(\d+)|([0-9a-f]{9}))")


def known_bug(
    entry: Entry, workarounds: Iterable[Mapping[str, str]] = (), confirmed: bool = False
) -> KnownBug:
    span = entry.span
    later = RELEASES[RELEASES.index(span.last) + 1 :] if span else RELEASES
    return KnownBug(
        title=entry.title,
        link=link_of(entry),
        releases=str(span) if span else None,
        fixed_in=next(iter(later), None),
        workarounds=[spelt(each) for each in workarounds],
        confirmed=confirmed,
    )


def link_of(entry: Entry) -> str | None:
    """Return the first report, change or commit that the entry cites."""
    if (found := _REFERENCE.search(entry.upstream)) is None:
        return None
    repository = found[1] if "/" in found[1] else f"oneapi-src/{found[1]}"
    page = f"issues/{found[2]}" if found[2] else f"commit/{found[3]}"
    return f"https://github.com/{repository}/{page}"


def workarounds_of(entry: Entry, release: str | None = None) -> list[Mapping[str, str]]:
    """Return those that cleared its own triggers, less any that `release` cannot have."""
    seen = observations().get(entry.name)
    has_v2 = release is None or Release(release).is_at_least(FIRST_WITH_V2)
    return [each for each in seen.workarounds if has_v2 or each != choice_of("v2")] if seen else []


def spelt(workaround: Mapping[str, str]) -> str:
    return " ".join(
        f"{name}={value}" if value else f"unset {name}" for name, value in workaround.items()
    )
