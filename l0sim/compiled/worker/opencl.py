"""The few OpenCL calls that build and run a kernel on the CPU."""

import ctypes
import time
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

Argument = tuple[str, Any]
"""`pointer` and an address, `local` and a size, or `value` and its bytes."""

_ALL_DEVICES = 0xFFFF_FFFF
_QUEUE_PROPERTIES, _RUNS_ON_THE_CALLER = 0x1093, 1 << 31
"""The second is of cl_intel_exec_by_local_thread."""
_BRIEF_S = 200e-6
_BINARY_SIZES, _BINARIES, _BUILD_LOG = 0x1165, 0x1166, 0x1183


class Refusal(Exception):
    """The runtime returned an error. The message is a clause that says so."""


class Kernel:
    """It keeps what it was last launched with, as most of that comes again."""

    def __init__(self, handle: c_void_p) -> None:
        self.handle = handle
        self.arguments: dict[int, Argument] = {}
        self.sizes: Sequence[Sequence[int]] = ()
        self.arrays: list[object] = []
        self.was_brief = False


class Runtime:
    def __init__(self, library: str) -> None:
        # Loaded by its path and with no ICD loader, so that no other OpenCL driver is touched.
        self._library = ctypes.CDLL(library)
        platform, self._device = c_void_p(), c_void_p()
        self._call("clGetPlatformIDs", 1, byref(platform), None)
        self._call("clGetDeviceIDs", platform, c_size_t(_ALL_DEVICES), 1, byref(self._device), None)
        self._context = self._make("clCreateContext", None, 1, byref(self._device), None, None)
        self._queues = [
            self._make("clCreateCommandQueueWithProperties", self._context, self._device, each)
            for each in (None, (c_size_t * 3)(_QUEUE_PROPERTIES, _RUNS_ON_THE_CALLER, 0))
        ]
        """The second wakes no other thread, which suits only a brief kernel."""

    def build(self, images: Sequence[bytes], options: str) -> bytes:
        """Return the binary of SPIR-V modules that are linked together."""
        programs = [
            self._make("clCreateProgramWithIL", self._context, image, c_size_t(len(image)))
            for image in images
        ]
        try:
            if len(programs) == 1:
                self._step("clBuildProgram", programs[0], options.encode())
            else:
                for program in programs:
                    self._step("clCompileProgram", program, options.encode(), 0, None, None)
                self._link(programs)
            return self._binary_of(programs[-1])
        finally:
            for program in programs:
                self.release(program, ())

    def load(self, binary: bytes) -> c_void_p:
        size, data = byref(c_size_t(len(binary))), byref(c_char_p(binary))
        program = self._make(
            "clCreateProgramWithBinary", self._context, 1, byref(self._device), size, data, None
        )
        self._step("clBuildProgram", program, b"")
        return program

    def release(self, program: c_void_p, kernels: Sequence[c_void_p]) -> None:
        for kernel in kernels:
            self._call("clReleaseKernel", kernel)
        self._call("clReleaseProgram", program)

    def kernel(self, program: c_void_p, name: bytes) -> Kernel:
        return Kernel(self._make("clCreateKernel", program, name))

    def variable(self, program: c_void_p, name: bytes) -> tuple[int, int]:
        """Return the address and the size of a program's variable."""
        size, address = c_size_t(), c_size_t()
        function = "clGetDeviceGlobalVariablePointerINTEL"
        self._call(function, self._device, program, name, byref(size), byref(address))
        return address.value, size.value

    def run(
        self, kernel: Kernel, arguments: Sequence[Argument], sizes: Sequence[Sequence[int]]
    ) -> None:
        """Run it to its end. `sizes` are the offset, the whole range and a group or none."""
        for index, argument in enumerate(arguments):
            if kernel.arguments.get(index) != argument:
                self._set_argument(kernel.handle, index, *argument)
                kernel.arguments[index] = argument
        if kernel.sizes != sizes:
            kernel.sizes, kernel.was_brief = sizes, False
            kernel.arrays = [(c_size_t * 3)(*each) if each else None for each in sizes]
        queue, began_s = self._queues[kernel.was_brief], time.perf_counter()
        self._call("clEnqueueNDRangeKernel", queue, kernel.handle, 3, *kernel.arrays, 0, None, None)
        self._call("clFinish", queue)
        kernel.was_brief = time.perf_counter() - began_s < _BRIEF_S

    def _set_argument(self, kernel: c_void_p, index: int, kind: str, value: Any) -> None:
        if kind == "pointer":
            self._call("clSetKernelArgSVMPointer", kernel, index, c_void_p(value))
        elif kind == "local":
            self._call("clSetKernelArg", kernel, index, c_size_t(value), None)
        else:
            self._call("clSetKernelArg", kernel, index, c_size_t(len(value)), value)

    def _link(self, programs: list[c_void_p]) -> None:
        """Add the linked program to `programs`. One that failed is there for its log."""
        link, result = self._library.clLinkProgram, c_int()
        link.restype = c_void_p
        inputs = len(programs), (c_void_p * len(programs))(*programs)
        linked = link(self._context, 0, None, b"", *inputs, None, None, byref(result))
        if linked:
            programs.append(c_void_p(linked))
        if result.value:
            raise Refusal(self._log_of(programs[-1]) or _failure("clLinkProgram", result.value))

    def _step(self, function: str, program: c_void_p, *arguments: object) -> None:
        try:
            self._call(function, program, 0, None, *arguments, None, None)
        except Refusal as refusal:
            raise Refusal(self._log_of(program) or str(refusal)) from None

    def _log_of(self, program: c_void_p) -> str:
        size, query = c_size_t(), ("clGetProgramBuildInfo", program, self._device, _BUILD_LOG)
        self._call(*query, size, None, byref(size))
        text = ctypes.create_string_buffer(size.value)
        self._call(*query, size, text, None)
        return text.value.decode(errors="replace").strip()

    def _binary_of(self, program: c_void_p) -> bytes:
        size, word = c_size_t(), c_size_t(8)
        self._call("clGetProgramInfo", program, _BINARY_SIZES, word, byref(size), None)
        binary = ctypes.create_string_buffer(size.value)
        address = c_void_p(ctypes.addressof(binary))
        self._call("clGetProgramInfo", program, _BINARIES, word, byref(address), None)
        return binary.raw

    def _call(self, function: str, *arguments: object) -> None:
        if result := getattr(self._library, function)(*arguments):
            raise Refusal(_failure(function, result))

    def _make(self, function: str, *arguments: object) -> c_void_p:
        make, result = getattr(self._library, function), c_int()
        make.restype = c_void_p
        made = make(*arguments, byref(result))
        if result.value:
            raise Refusal(_failure(function, result.value))
        return c_void_p(made)


def _failure(function: str, result: int) -> str:
    return f"{function} returned the OpenCL error {result}"
