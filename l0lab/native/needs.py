"""What l0sim needs of the computer beyond Python, and whether this one has it."""

import importlib.metadata
import os
import platform
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from attrs import frozen

from adapter.intel.installation import download_of
from adapter.intel.releases import RELEASES, Release
from l0sim import InputError
from l0sim.native import (
    OPENCL_RUNTIME,
    cache_directory,
    compile_c,
    llvm_symbolizer,
    pip_command,
    require_supported_system,
)

_NATIVE = "exec, Intel's binaries and your own build"
_ON_FIRST_USE = "It is downloaded on first use, or now by `l0sim prefetch {}`."
_SMALL_PROGRAM = "#include <pthread.h>\nint main(void) { return 0; }\n"


@frozen
class Need:
    name: str
    is_met: bool
    state: str
    purpose: str
    cure: str


def needs() -> list[Need]:
    """Look at each. Nothing is installed, and the cache is not written."""
    releases = [each for each in RELEASES if download_of(Release(each)).is_installed]
    return [
        _tried("System", _system, _NATIVE, "Use a container or a virtual machine of that kind."),
        _tried("Address space", _address_space, "exec", "Run `ulimit -v unlimited`."),
        _tried(
            "C compiler", _c_compiler, _NATIVE, "Debian and Ubuntu: `apt install gcc libc6-dev`."
        ),
        _tried("pip", lambda: " ".join(pip_command()), "downloads", "Run `python -m ensurepip`."),
        _found(
            "llvm-symbolizer or addr2line",
            llvm_symbolizer() or shutil.which("addr2line"),
            "the source lines of a compiled program",
            "Debian and Ubuntu: `apt install llvm`. The first also finds inlined calls.",
        ),
        _found(
            "c++filt",
            shutil.which("c++filt"),
            "readable names of kernels",
            "Debian and Ubuntu: `apt install binutils`.",
        ),
        _found(
            "SYCL compiler",
            shutil.which("icpx"),
            "building your own SYCL programs, and not for running them",
            "Install oneAPI, or conda-forge's dpcpp_linux-64, and put icpx on the path.",
        ),
        _found("pytest", _version_of("pytest"), "regression tests", "Run `pip install pytest`."),
        _found("Dask", _version_of("distributed"), "--scheduler", "Run `pip install distributed`."),
        _found(
            OPENCL_RUNTIME.title,
            "in the cache" * OPENCL_RUNTIME.is_installed,
            "running compiled kernels",
            _ON_FIRST_USE.format("kernels"),
        ),
        Need(
            "Intel's adapters",
            releases == list(RELEASES),
            f"{len(releases)} of {len(RELEASES)} releases are in the cache",
            "--adapter intel:RELEASE and bisect",
            _ON_FIRST_USE.format("RELEASE"),
        ),
    ]


def cache_bytes() -> dict[str, int]:
    """Return the size of each of the cache's folders."""
    sizes: dict[str, int] = {}
    root = cache_directory()
    for folder, _, files in os.walk(root):
        for top in Path(folder).relative_to(root).parts[:1]:
            for name in files:
                with suppress(OSError):  # Another run may be tidying it.
                    sizes[top] = sizes.get(top, 0) + os.lstat(Path(folder, name)).st_size
    return dict(sorted(sizes.items()))


def _found(name: str, found: str | None, purpose: str, cure: str) -> Need:
    return Need(name, bool(found), found or "not found", purpose, cure)


def _tried(name: str, look: Callable[[], str], purpose: str, cure: str) -> Need:
    try:
        return Need(name, True, look(), purpose, cure)
    except InputError as error:
        return Need(name, False, " ".join(str(error).split()), purpose, cure)


def _system() -> str:
    require_supported_system("the C driver")
    return f"{platform.system()} on {platform.machine()}, Python {platform.python_version()}"


def _address_space() -> str:
    require_supported_system("the C driver")
    import resource  # Windows has none.

    if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) < 0 or limit >= 2**43:
        return "enough"
    raise InputError(f"it is limited to {limit / 2**30:,.0f} GiB, and each process reserves 6 TiB")


def _c_compiler() -> str:
    """One that lacks the C library's headers is common, and of no use."""
    with TemporaryDirectory() as folder:
        Path(folder, "small.c").write_text(_SMALL_PROGRAM)
        compile_c("a small program", ["small.c", "-pthread"], folder)
    return f"{os.environ.get('CC') or 'cc'} builds a small program"


def _version_of(package: str) -> str | None:
    return next((each.version for each in importlib.metadata.distributions(name=package)), None)
