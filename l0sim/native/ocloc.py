"""Stands in for `libocloc`, the part of Intel's driver with which SYCL compiles OpenCL C."""

from collections.abc import Sequence
from itertools import pairwise

from l0sim.compiled import dialect
from l0sim.compiled.launcher import Launcher
from l0sim.compiled.spirv import MAX_MODULE_BYTES
from l0sim.native.process import Process

_BUILD_FAILURE, _INVALID_COMMAND_LINE = -11, -5150
_ANSWERS = {
    "CL_DEVICE_PROFILE": "FULL_PROFILE",
    "CL_DEVICE_OPENCL_C_ALL_VERSIONS": " ".join(f'"OpenCL C":{v}' for v in dialect.VERSIONS),
    "CL_DEVICE_OPENCL_C_FEATURES": " ".join(f"{name}:3.0.0" for name in dialect.FEATURES),
    "CL_DEVICE_EXTENSIONS_WITH_VERSION": " ".join(f"{name}:1.0.0" for name in dialect.EXTENSIONS),
}


class Ocloc:
    """A command takes two calls, so that the program can make room for the outputs between them."""

    def __init__(self, launcher: Launcher, process: Process) -> None:
        self._launcher = launcher
        self._process = process
        self._outputs: dict[int, tuple[bytes, bytes]] = {}

    def invoke(self, count: int, words: int, source: int, size: int, sizes: int) -> int:
        """Run a command. Store the sizes of its module and its log, and return its status."""
        process = self._process
        command = [process.text(word) for word in process.load(words, "Q", count)]
        if sizes:
            status, module, log = self._run(command, source, size)
            self._outputs[sizes] = module, log
            process.store(sizes, "Q", len(module), len(log))
        else:
            status, _, _ = self._refuse("l0sim's ocloc writes no files")
        return status & 0xFFFF_FFFF

    def deliver(self, sizes: int, *destinations: int) -> None:
        for destination, output in zip(destinations, self._outputs.pop(sizes, ()), strict=False):
            self._process.write(destination, output)

    def _run(self, command: Sequence[str], source: int, size: int) -> tuple[int, bytes, bytes]:
        if "query" in command and command[-1] in _ANSWERS:
            return 0, b"", _ANSWERS[command[-1]].encode()
        if "-spv_only" not in command or not 0 < size <= MAX_MODULE_BYTES:
            return self._refuse("l0sim's ocloc only compiles OpenCL C in memory to SPIR-V")
        options = dict(pairwise(command)).get("-options", "")
        module, log = self._launcher.compile(self._process.read(source, size), options)
        return 0 if module else _BUILD_FAILURE, module, log

    def _refuse(self, reason: str) -> tuple[int, bytes, bytes]:
        self._launcher.report_refusal("what the program asked of ocloc", reason)
        return _INVALID_COMMAND_LINE, b"", f"{reason}\n".encode()
