"""What an adapter's name says of its kind."""

import re
from collections.abc import Sequence

from adapter.assembly import ADAPTERS
from adapter.intel.builds import find_build
from adapter.intel.releases import FIRST_WITH_V2, RELEASES, names_a_build


def plain_adapter(name: str | None) -> str | None:
    """Return the plain adapter that `name` is a form of, if the name says."""
    if name is None or name in ADAPTERS:
        return name
    named = re.fullmatch(r".*:(v[12])" if names_a_build(name) else r"(v[12])@.*", name)
    return named and named[1]


def of_the_kind(adapter: str | None, kind: str | None) -> str | None:
    """Add `:v1` or `:v2` to a build that lacks it, and so would choose by the device."""
    if adapter and kind and names_a_build(adapter) and not plain_adapter(adapter):
        return f"{adapter}:{kind}" if find_build(adapter).has(kind) else adapter
    return adapter


def release_of(name: str | None) -> str | None:
    """Return the release of a preset or of Intel's binary."""
    named = re.fullmatch(r"(?:v[12]@|intel:)([0-9.]+)(?::v[12])?", name or "")
    return named[1] if named and named[1] in RELEASES else None


def python_adapter(name: str | None) -> str | None:
    """The same for a Python adapter or a preset. Intel's binaries have none."""
    return None if names_a_build(name) else plain_adapter(name)


def path_of_build(name: str | None) -> str | None:
    """Return the path in the name of someone's own build, less its `:v1` or `:v2`."""
    return re.sub(":v[12]$", "", name) if name and "/" in name else None


def releases_with(adapter: str | None) -> Sequence[str]:
    return RELEASES[RELEASES.index(FIRST_WITH_V2) :] if adapter == "v2" else RELEASES
