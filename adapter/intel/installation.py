"""Installs a release into the user's cache: its libraries and licences, and nothing else."""

from pathlib import Path

from attrs import frozen

from adapter.intel.releases import FIRST_WITH_V2, Release
from l0sim.native import SUPPORT_LIBRARIES, Download, Package

LOADER = "libur_loader.so.0"
_KEPT = r"lib(hwloc|umf|ur_loader|ur_adapter_level_zero(_v2)?)\.so[.\d]*"
_MEMORY_LIBRARIES = ("libhwloc.so", "libumf.so")


@frozen
class Installation:
    libraries: Path
    """The directory to put on the library path."""

    @property
    def loader(self) -> Path:
        return self.libraries / LOADER

    @property
    def dependencies(self) -> list[Path]:
        """What a process that lacks that library path loads before the loader, in this order."""
        return [self.libraries / name for name in (*SUPPORT_LIBRARIES, *_MEMORY_LIBRARIES)]


def download_of(release: Release) -> Download:
    version = release.version
    needed = [*_MEMORY_LIBRARIES, LOADER, "libur_adapter_level_zero.so.0"]
    needed += ["libur_adapter_level_zero_v2.so.0"] * release.is_at_least(FIRST_WITH_V2)
    package = Package(f"intel-cmplr-lib-ur=={version}", _KEPT, needed)
    return Download(f"Intel's adapter {version}", version, package)


def install(release: Release) -> Installation:
    """Return the release's files, downloaded on first use. A failure is an `InputError`."""
    return Installation(download_of(release).install())
