"""A build of Intel's adapter that can be loaded: a release, or someone's own."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from attrs import frozen

from adapter.intel.header import read_header
from adapter.intel.installation import LOADER, Installation, install
from adapter.intel.interface import FORMS, Form
from adapter.intel.releases import Release, series_of
from l0sim import InputError
from l0sim.native import Sanitizer, sanitizer_of

_HEADER_FOLDERS = ("", "include", "include/unified-runtime", "include/sycl")
_SOURCE_FOLDERS = "unified-runtime_SOURCE_DIR", "CMAKE_HOME_DIRECTORY"
_SETTING = re.compile(r"^([\w-]+):\w+=(.*?)\r?$", re.MULTILINE)
_ON = ("ON", "1", "TRUE", "YES", "Y")
_SUFFIXES = {"v1": "", "v2": "_v2"}


@frozen
class Build:
    files: Installation
    adapter: str | None
    """`v1` or `v2`, or None to let the build choose by device."""
    release: str | None = None
    """None for someone's own."""

    @property
    def forms(self) -> Mapping[str, Form]:
        """The signatures of its functions. Raises `InputError` if one is not known."""
        if self.release:
            return FORMS[series_of(self.release)]
        header = _find_header(self.files.libraries)
        return _read_once(header, header.stat().st_mtime_ns)

    @property
    def sanitized(self) -> Path:
        """The library that tells of its sanitizer. It may be an adapter that alone has one."""
        loader, adapters = self.files.loader, self.files.libraries.glob("libur_adapter_*.so*")
        return next(filter(_sanitizer_in, (loader, *sorted(adapters))), loader)

    @property
    def sanitizer(self) -> Sanitizer | None:
        return None if self.release else _sanitizer_in(self.sanitized)

    def has(self, adapter: str) -> bool:
        return _has(self.files.libraries, adapter)

    def require_tracing(self) -> None:
        """Refuse a build whose calls could not be seen from outside."""
        if not self.release and b"UR_LAYER_TRACING" not in self.files.loader.read_bytes():
            raise InputError(
                f"{self.files.loader} has no tracing layer, through which exec sees UR's calls. "
                "Configure the build with -DUR_ENABLE_TRACING=ON"
            )


def find_build(name: str) -> Build:
    """Return the build for `intel:RELEASE` or a path, either with `:v1` or `:v2` if wanted."""
    if "/" not in name:
        release = Release.parse(name)
        return Build(install(release), release.adapter, release.version)
    adapter = name[-2:] if name.endswith((":v1", ":v2")) else None
    path = Path(os.path.expanduser(name[:-3] if adapter else name))
    start = path.parent if os.path.isfile(path) and ".so" in path.name else path
    folders = start, start / "lib", start / "lib64"
    libraries = next((each.resolve() for each in folders if os.path.isfile(each / LOADER)), None)
    settings = _settings_in(start) or _settings_in(start.parent)
    wanted = [adapter] if adapter else list(_SUFFIXES)
    if libraries is None:
        problem = f"{path} is no build of UR: {LOADER} is not in it, or in its lib folder"
        if not (settings or any(os.path.isfile(each / "libur_loader.a") for each in folders)):
            raise InputError(problem)
        problem = f"the build in {path} has no {LOADER}"
    elif not any(_has(libraries, each) for each in wanted):
        which = f"{adapter} adapter" if adapter else "adapter"
        problem = f"{libraries} has no Level Zero {which} beside its {LOADER}"
    else:
        return Build(Installation(libraries), adapter)
    raise InputError(f"{problem}. {_advice(settings, wanted, libraries is not None)}")


def _has(libraries: Path, adapter: str) -> bool:
    return (libraries / f"libur_adapter_level_zero{_SUFFIXES[adapter]}.so.0").exists()


def _switch(kind: str, adapter: str) -> str:
    return f"UR_{kind}_ADAPTER_L0{_SUFFIXES[adapter].upper()}"


def _is_on(settings: Mapping[str, str], name: str) -> bool:
    return settings.get(name, "").upper() in _ON


def _advice(settings: Mapping[str, str], adapters: list[str], has_loader: bool) -> str:
    """Name the settings that are wrong or, with no record of them, those that can be."""
    needed = {} if has_loader else {"UR_STATIC_LOADER": False}
    built = [each for each in adapters if _is_on(settings, _switch("BUILD", each))]
    for adapter in built or adapters:
        needed |= {_switch("BUILD", adapter): True, _switch("STATIC", adapter): False}
    wrong = [
        f"-D{name}={'ON' if wanted else 'OFF'}"
        for name, wanted in needed.items()
        if not settings or _is_on(settings, name) != wanted
    ]
    if not wrong:
        return "Its settings are right, so it has yet to be built"
    tracing = ", and for exec -DUR_ENABLE_TRACING=ON" * (not _is_on(settings, "UR_ENABLE_TRACING"))
    return f"Configure it with {' '.join(wrong)}{tracing}"


def _settings_in(folder: Path) -> dict[str, str]:
    """Return what CMake has recorded there, if that is of a build of UR."""
    with suppress(OSError, ValueError):
        found = dict(_SETTING.findall((folder / "CMakeCache.txt").read_text("utf-8", "replace")))
        if any(name.startswith(("UR_", *_SOURCE_FOLDERS[:1])) for name in found):
            return found
    return {}


@lru_cache
def _read_once(header: Path, changed_ns: int) -> dict[str, Form]:
    return read_header(header)


def _sanitizer_in(library: Path) -> Sanitizer | None:
    return _sanitizer_once(library, library.stat().st_mtime_ns) if library.is_file() else None


@lru_cache
def _sanitizer_once(library: Path, changed_ns: int) -> Sanitizer | None:
    return sanitizer_of(library)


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
    settings = _settings_in(libraries.parent)
    yield from (Path(settings[name]) for name in _SOURCE_FOLDERS if name in settings)
