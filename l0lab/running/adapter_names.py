"""What an adapter's name says of its kind."""

import re

from adapter.assembly import ADAPTERS
from adapter.intel.releases import RELEASES, names_a_build


def plain_adapter(name: str | None) -> str | None:
    """Return the plain adapter that `name` is a form of, if the name says."""
    if name is None or name in ADAPTERS:
        return name
    named = re.fullmatch(r".*:(v[12])" if names_a_build(name) else r"(v[12])@.*", name)
    return named and named[1]


def release_of(name: str | None) -> str | None:
    """Return the release of a preset or of Intel's binary."""
    named = re.fullmatch(r"(?:v[12]@|intel:)([0-9.]+)(?::v[12])?", name or "")
    return named[1] if named and named[1] in RELEASES else None


def python_adapter(name: str | None) -> str | None:
    """The same for a Python adapter or a preset. Intel's binaries have none."""
    return None if names_a_build(name) else plain_adapter(name)
