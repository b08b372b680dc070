"""A build of Intel's adapter that can be loaded: a release, or someone's own."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from attrs import frozen

from adapter.intel.header import read_header
from adapter.intel.installation import Installation, install
from adapter.intel.interface import FORMS, Form
from adapter.intel.releases import Release
from l0sim import InputError

_LOADER = "libur_loader.so.0"
_HEADER_FOLDERS = ("", "include", "include/unified-runtime", "include/sycl")
_SOURCE_FOLDER = re.compile(r"^(?:unified-runtime_SOURCE_DIR|CMAKE_HOME_DIRECTORY):\w+=(.+)", re.M)


@frozen
class Build:
    files: Installation
    forms: Mapping[str, Form]
    adapter: str | None
    """`v1` or `v2`, or None to let the build choose by device."""

    def has(self, adapter: str) -> bool:
        suffix = "_v2" if adapter == "v2" else ""
        return (self.files.libraries / f"libur_adapter_level_zero{suffix}.so.0").exists()


def find_build(name: str) -> Build:
    """Return the build for `intel:RELEASE` or a path, either with `:v1` or `:v2` if wanted."""
    if "/" not in name:
        release = Release.parse(name)
        return Build(install(release), FORMS[release.version.rpartition(".")[0]], release.adapter)
    adapter = name[-2:] if name.endswith((":v1", ":v2")) else None
    libraries = _find_libraries(Path(os.path.expanduser(name[:-3] if adapter else name)))
    header = _find_header(libraries)
    build = Build(Installation(libraries), _read_once(header, header.stat().st_mtime_ns), adapter)
    if not any(build.has(wanted) for wanted in ([adapter] if adapter else ["v1", "v2"])):
        which = f"{adapter} adapter" if adapter else "adapter"
        raise InputError(f"{libraries} has no Level Zero {which} beside its {_LOADER}")
    return build


@lru_cache
def _read_once(header: Path, changed_ns: int) -> dict[str, Form]:
    return read_header(header)


def _find_libraries(path: Path) -> Path:
    start = path.parent if os.path.isfile(path) and ".so" in path.name else path
    for folder in (start, start / "lib", start / "lib64"):
        if os.path.isfile(folder / _LOADER):
            return folder.resolve()
    raise InputError(f"{path} is no build of UR: {_LOADER} is not in it, or in its lib folder")


def _find_header(libraries: Path) -> Path:
    for root in _roots(libraries):
        for folder in _HEADER_FOLDERS:
            if os.path.isfile(header := root / folder / "ur_api.h"):
                return header
    raise InputError(
        f"the build's signatures are read from its ur_api.h, which is not in {libraries}, in an "
        "include folder there or one level up, or in the sources that CMakeCache.txt names"
    )


def _roots(libraries: Path) -> Iterator[Path]:
    yield libraries
    yield libraries.parent
    with suppress(OSError):
        cache = (libraries.parent / "CMakeCache.txt").read_text("utf-8", "replace")
        yield from map(Path, _SOURCE_FOLDER.findall(cache))
