"""Turns OpenCL C into SPIR-V and that into binaries for the CPU, and keeps both on disk.

Each compiler has a worker of its own, so that its crash costs no program its variables.
"""

import hashlib
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from l0sim.compiled import runtime
from l0sim.compiled.dialect import COMPILER_OPTIONS
from l0sim.compiled.failures import Died, NotRun, TimedOut, gist
from l0sim.compiled.marking import rewriting
from l0sim.compiled.marking.rewriting import Legend
from l0sim.compiled.styles import Style
from l0sim.compiled.workers import Worker
from l0sim.core.errors import InputError
from l0sim.spec.types import ZeError
from l0sim.system.cache import cache_directory

_LEAST_BUILD_LIMIT_S, _BYTES_BUILT_A_SECOND = 20, 1024
"""Far below the compiler's real pace. A malformed module can send it round in circles."""
_FORMAT = 1
"""That of the cache's files, and of the settings that they were built with."""
_MAX_CACHE_BYTES = 2 * 2**30


class Builds:
    def __init__(self) -> None:
        self._workers: dict[tuple[Path, bool], Worker] = {}

    def library(self) -> Path:
        """Return the OpenCL runtime, which is installed on first use. Raises `NotRun`."""
        if isinstance(self._installation, str):
            raise NotRun(f"there is no runtime to run it on: {self._installation}")
        return self._installation / runtime.LIBRARY

    def binary_of(
        self, images: Sequence[bytes], options: str, style: Style, is_wanted: Callable[[], bool]
    ) -> bytes:
        """Return the modules, built and linked. Raises `NotRun`."""
        self.library()
        path = self._path_of(images, self._processor, options, tuple(style))
        if not (binary := _stored_in(path)):
            self._keep(path, binary := self._build(images, options, style, is_wanted))
        return binary

    def marking_binary_of(
        self, images: Sequence[bytes], options: str, style: Style, is_wanted: Callable[[], bool]
    ) -> tuple[bytes, Legend]:
        """The same for the modules as rewritten, to mark what they touch."""
        self.library()
        path = self._path_of(images, self._processor, options, tuple(style), rewriting.version())
        if stored := _stored_in(path):
            text, _, binary = stored.partition(b"\n")
            return binary, Legend.from_bytes(text)
        try:
            rewritten, legend = rewriting.rewrite(images)
        except (LookupError, ValueError, OverflowError, RecursionError, ZeError):
            raise NotRun("its module is not understood") from None
        binary = self._build(rewritten, options, style, is_wanted)
        self._keep(path, legend.to_bytes() + b"\n" + binary)
        return binary, legend

    def scanner(self) -> Path:
        """Return the library with which a worker reads the marks. Raises `NotRun`."""
        try:
            return runtime.scanner()
        except InputError as error:
            raise NotRun(gist(str(error))) from None

    def spirv_of(
        self, source: bytes, options: str, is_wanted: Callable[[], bool]
    ) -> tuple[bytes, bytes]:
        """Return the module, or nothing if the source is at fault, and the log. Raises `NotRun`."""
        clang = self.library().with_name(runtime.CLANG)
        path = self._path_of([source], options, COMPILER_OPTIONS)
        if module := _stored_in(path):
            return module, b""
        request = "compile", source, options, COMPILER_OPTIONS
        module, log = _ask(self._worker(clang, False), len(source), is_wanted, *request)
        # A file that it reads may change.
        if module and not log and not re.search(rb"include|import|embed", source):
            self._keep(path, module)
        return module, log

    def close(self) -> None:
        for worker in self._workers.values():
            worker.close()

    def _build(
        self, images: Sequence[bytes], options: str, style: Style, is_wanted: Callable[[], bool]
    ) -> bytes:
        options += " -cl-opt-disable" * style.lock_step
        worker, size = self._worker(self.library(), style.packed), sum(map(len, images))
        binary: bytes = _ask(worker, size, is_wanted, "build", images, options)
        return binary

    def _worker(self, library: Path, packed: bool) -> Worker:
        """The runtime takes these choices only from its environment."""
        key = library, packed
        if key not in self._workers or not self._workers[key].close.alive:
            self._workers[key] = Worker(
                library,
                CL_CONFIG_CPU_SUB_GROUP_CONSTRUCTION="-1" if packed else "0",
                CL_CONFIG_CPU_O0_VECTORIZATION="1",
            )
            self._prune()
        return self._workers[key]

    def _path_of(self, inputs: Sequence[bytes], *settings: object) -> Path:
        digests = [hashlib.sha256(each).digest() for each in inputs]
        key = repr((_FORMAT, runtime.VERSION, *settings, digests))
        return self._folder / hashlib.sha256(key.encode()).hexdigest()

    @cached_property
    def _folder(self) -> Path:
        return cache_directory() / "kernels"

    @cached_property
    def _installation(self) -> Path | str:
        """Or what went wrong, so that it is tried just once."""
        try:
            return runtime.OPENCL_RUNTIME.install()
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
                file.write(hashlib.sha256(data).digest() + data)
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


def _stored_in(path: Path) -> bytes:
    """Return nothing if the file is missing or damaged."""
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]
    return b""


def _ask(worker: Worker, size: int, is_wanted: Callable[[], bool], *request: Any) -> Any:
    limit_s = _LEAST_BUILD_LIMIT_S + size // _BYTES_BUILT_A_SECOND
    try:
        return worker.ask(*request, limit_s=limit_s, is_wanted=is_wanted)
    except NotRun as refusal:
        raise NotRun(f"its module cannot be built for the CPU: {gist(str(refusal))}") from None
    except TimedOut:
        raise NotRun(f"its module was not built within {limit_s:,} s") from None
    except Died as death:
        said = gist(death.errors.decode(errors="replace")) or death.cause
        raise NotRun(f"its module ends the compiler for the CPU: {said}") from None
