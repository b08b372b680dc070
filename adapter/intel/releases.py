"""Intel's releases of the adapter, and how a user names one."""

from attrs import frozen

from l0sim import InputError

RELEASES = (
    *("2025.0.0", "2025.0.1", "2025.0.2", "2025.0.3", "2025.0.4", "2025.0.5"),
    *("2025.1.0", "2025.1.1"),
    *("2025.2.0", "2025.2.1", "2025.2.2"),
    *("2025.3.0", "2025.3.1", "2025.3.2", "2025.3.3"),
    "2026.0.0",
    *("2026.1.0", "2026.1.1", "2026.1.2"),
    *("2026.2.0", "2026.2.1"),
)
"""The versions of the `intel-cmplr-lib-ur` package, oldest first."""

FIRST_WITH_V2 = "2025.2.0"


@frozen
class Release:
    version: str
    adapter: str | None = None
    """`v1` or `v2`, or None to let the release choose by device."""

    @classmethod
    def parse(cls, text: str) -> "Release":
        """Read `intel:RELEASE`, `intel:RELEASE:v1` or `intel:RELEASE:v2`."""
        vendor, *parts = text.split(":")
        if vendor != "intel" or not 1 <= len(parts) <= 2:
            example = f"intel:{RELEASES[-1]}:v2"
            raise InputError(f"{text!r} is not intel:RELEASE[:v1|:v2], such as {example}")
        release = cls(*parts)
        if release.version not in RELEASES:
            raise InputError.unknown("release", release.version, RELEASES)
        if release.adapter not in (None, "v1", "v2"):
            raise InputError.unknown("adapter of a release", parts[1], ("v1", "v2"))
        if release.adapter == "v2" and not release.is_at_least(FIRST_WITH_V2):
            raise InputError(f"{release.version} has no v2, which ships from {FIRST_WITH_V2}")
        return release

    def __str__(self) -> str:
        return ":".join(filter(None, ("intel", self.version, self.adapter)))

    def is_at_least(self, version: str) -> bool:
        return RELEASES.index(self.version) >= RELEASES.index(version)


def is_between(release: str, first: str, last: str) -> bool:
    return RELEASES.index(first) <= RELEASES.index(release) <= RELEASES.index(last)


def series_of(release: str) -> str:
    return release.rpartition(".")[0]


def selecting(adapter: str | None) -> dict[str, str]:
    """Return the variables that make a loader pick that adapter."""
    if adapter is None:
        return {}
    wants_v2 = str(int(adapter == "v2"))
    return {"UR_LOADER_USE_LEVEL_ZERO_V2": wants_v2, "SYCL_UR_USE_LEVEL_ZERO_V2": wants_v2}


def choice_of(adapter: str) -> dict[str, str]:
    """The same as a user would write it, for whom one variable is enough."""
    return dict([*selecting(adapter).items()][:1])


def names_a_build(adapter: str | None) -> bool:
    """Whether `adapter` is a release or a path, and so none of the Python adapters."""
    return adapter is not None and (adapter.split(":")[0] == "intel" or "/" in adapter)
