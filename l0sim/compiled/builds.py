"""Turns SPIR-V into binaries for the CPU, and keeps those on disk.

The compiler has a worker of its own, so that its crash costs no program its variables.
"""

import hashlib
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile

from l0sim.compiled.failures import Died, NotRun, TimedOut
from l0sim.compiled.styles import Style
from l0sim.compiled.workers import Worker
from l0sim.core.errors import InputError
from l0sim.system.cache import cache_directory, require_supported_system
from l0sim.system.wheels import Package, install_package

RUNTIME_VERSION = "2026.2.1"
_LEAST_BUILD_LIMIT_S, _BYTES_BUILT_A_SECOND = 20, 1024
"""Far below the compiler's real pace. A malformed module can send it round in circles."""
_LIBRARY = "libintelocl.so"
_RUNTIME = Package(
    f"intel-opencl-rt=={RUNTIME_VERSION}",
    r"lib(intelocl|common_clang|ocl_svml_\w+|tbb|tbbmalloc)\.so[.\d]*|cl\w+\.(rtl|o)|cl\.cfg",
    (_LIBRARY, "libcommon_clang.so", "libtbb.so.12", "clbltfnshared.rtl"),
)
_FORMAT = 1
"""That of the cache's files, and of the settings that they were built with."""
_MAX_CACHE_BYTES = 2 * 2**30
_MAX_LOG_LINES = 4
_MAX_LINE = 200
_CHATTER = re.compile(
    r"(Compilation|Linking|Device build) (started|done)|Options used|Failed to build device"
    r"|remark:|PLEASE submit|\s*$"
)


class Builds:
    def __init__(self) -> None:
        self._workers: dict[bool, Worker] = {}
        self._folder = cache_directory() / "kernels"

    def library(self) -> Path:
        """Return the OpenCL runtime, which is installed on first use. Raises `NotRun`."""
        if isinstance(self._installation, str):
            raise NotRun(f"there is no runtime to run it on: {self._installation}")
        return self._installation / _LIBRARY

    def binary_of(
        self, images: Sequence[bytes], options: str, style: Style, is_wanted: Callable[[], bool]
    ) -> bytes:
        """Return the modules, built and linked. Raises `NotRun`."""
        library = self.library()
        digests = [hashlib.sha256(image).digest() for image in images]
        key = repr((_FORMAT, RUNTIME_VERSION, self._processor, options, tuple(style), digests))
        path = self._folder / hashlib.sha256(key.encode()).hexdigest()
        with suppress(OSError):
            stored = path.read_bytes()
            if hashlib.sha256(stored[32:]).digest() == stored[:32]:
                return stored[32:]
        worker = self._worker(library, style.packed)
        options += " -cl-opt-disable" * style.lock_step
        limit_s = _LEAST_BUILD_LIMIT_S + sum(map(len, images)) // _BYTES_BUILT_A_SECOND
        try:
            binary: bytes = worker.ask(
                "build", images, options, limit_s=limit_s, is_wanted=is_wanted
            )
        except NotRun as refusal:
            raise NotRun(f"its module cannot be built for the CPU: {gist(str(refusal))}") from None
        except TimedOut:
            raise NotRun(f"its module was not built within {limit_s:,} s") from None
        except Died as death:
            said = gist(death.errors.decode(errors="replace")) or death.cause
            raise NotRun(f"its module ends the compiler for the CPU: {said}") from None
        self._keep(path, hashlib.sha256(binary).digest() + binary)
        return binary

    def close(self) -> None:
        for worker in self._workers.values():
            worker.close()

    def _worker(self, library: Path, packed: bool) -> Worker:
        """The runtime takes these choices only from its environment."""
        if packed not in self._workers or not self._workers[packed].close.alive:
            self._workers[packed] = Worker(
                library,
                CL_CONFIG_CPU_SUB_GROUP_CONSTRUCTION="-1" if packed else "0",
                CL_CONFIG_CPU_O0_VECTORIZATION="1",
            )
            self._prune()
        return self._workers[packed]

    @cached_property
    def _installation(self) -> Path | str:
        """Or what went wrong, so that it is tried just once."""
        try:
            require_supported_system("Intel's OpenCL runtime")
            what = f"Intel's OpenCL runtime for CPUs {RUNTIME_VERSION}"
            return install_package(what, f"opencl-{RUNTIME_VERSION}", _RUNTIME)
        except InputError as error:
            return gist(str(error))

    @cached_property
    def _processor(self) -> list[str]:
        """A binary has this processor's instructions, and others may share the cache."""
        with suppress(OSError):
            first = Path("/proc/cpuinfo").read_text(errors="replace").partition("\n\n")[0]
            return re.findall(r"^(?:vendor_id|cpu family|model|flags)\s*:(.*)", first, re.M)
        return [os.uname().nodename]

    def _keep(self, path: Path, data: bytes) -> None:
        """A cache that cannot be written costs only time."""
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=self._folder, prefix=".", delete=False) as file:
                file.write(data)
            os.chmod(file.name, self._folder.stat().st_mode & 0o666)
            os.replace(file.name, path)

    def _prune(self) -> None:
        with suppress(OSError):
            files = [(path.stat(), path) for path in self._folder.iterdir()]
            excess = sum(status.st_size for status, _ in files) - _MAX_CACHE_BYTES
            for status, path in sorted(files, key=lambda each: each[0].st_atime):
                if excess > 0:
                    path.unlink()
                    excess -= status.st_size


def gist(log: str) -> str:
    """Return the lines of a tool's output that tell, as one."""
    lines = [line.strip()[:_MAX_LINE] for line in log.splitlines() if not _CHATTER.match(line)]
    return " ".join(lines[:_MAX_LOG_LINES]).rstrip(".")
