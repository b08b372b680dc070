"""A machine as the Level Zero driver of this process."""

import ctypes
import mmap
import os
from collections.abc import Callable, Sequence
from ctypes import c_size_t, c_uint64
from functools import cache
from typing import Any, ClassVar, TypeVar

from l0sim.compiled.launcher import ThisProcess
from l0sim.core.errors import InputError
from l0sim.device.addresses import AddressSpace, Window
from l0sim.device.arena import NARROW, WIDE, Room
from l0sim.device.kernels import KernelCode
from l0sim.device.memory import Pointer
from l0sim.machine import Machine
from l0sim.native.backtraces import Backtrace, Backtraces, Life
from l0sim.native.crossings import Crossings
from l0sim.native.dispatcher import Dispatcher
from l0sim.native.exports import Exports
from l0sim.native.guard import Guard
from l0sim.native.process import Process
from l0sim.native.protocol import FRAMES
from l0sim.native.sanitizers import THREAD, SanitizerLog
from l0sim.native.shim import stand_in_loader

T = TypeVar("T")

_CALLBACK = ctypes.CFUNCTYPE(c_uint64, c_uint64, ctypes.POINTER(c_uint64), c_size_t)
_HOST_FUNCTION = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_MAP_FIXED, _MAP_NORESERVE = 0x10, 0x4000


class _Stack(ctypes.Structure):
    _fields_ = ("size", c_size_t), ("frames", ctypes.c_void_p * FRAMES)


class NativeDriver:
    """Serves the Level Zero calls that C code in this process makes, from `machine`.

    Make it before the machine has a second thread, and before loading a library that needs
    `libze_loader.so.1`. Make every call into that library through `call`. Once it has released
    all but its driver and devices, it can go on with a new machine of the same profile.

    `with_stacks` has findings say where in the library each call was made.
    """

    _attached: ClassVar["NativeDriver | None"] = None

    def __init__(self, machine: Machine, with_stacks: bool = False) -> None:
        if NativeDriver._attached is not None:
            raise RuntimeError("this process already has a driver: close that one first")
        self.library = _load_shim()
        """The stand-in loader, which exports Level Zero's functions."""
        self._crossings = Crossings(machine.scheduler, self._stack_of)
        self._machine = machine
        self._guard: Guard | None = None
        self._backtraces = Backtraces(os.getpid(), Life()) if with_stacks else None
        self._process = self._describe_process()
        self._dispatcher = Dispatcher(machine, self._process, Exports(), one_driver=True)
        machine.launcher.admit(
            machine.scheduler.main.tenant, self._process.addresses, ThisProcess()
        )
        self._callback = _CALLBACK(self._serve)
        self.library.l0sim_attach(self._callback, with_stacks)
        NativeDriver._attached = self

    def close(self) -> None:
        """Answer later calls, such as those of a library's destructors, with UNINITIALIZED."""
        if NativeDriver._attached is self:
            self.library.l0sim_attach(None, False)
            self._crossings.wait_for_stragglers()
            NativeDriver._attached = None
            self._process.close()
            if self._guard:
                self._guard.close()

    def call(self, function: Callable[..., T], *arguments: object) -> T:
        """Call a ctypes or cffi function, from any of the machine's threads.

        If it blocks on a real lock, other threads run meanwhile. What ends the run inside it, such
        as `Hang`, makes its driver calls return DEVICE_LOST and is raised here afterwards.
        """
        return self._crossings.call_out(function, arguments)

    def call_guarded(self, address: int, arguments: Sequence[int]) -> int:
        """As `call`, for a C function of integers that may crash or hang. Return its 32 bits.

        A fatal signal raises `NativeCrash`. A call that neither returns nor calls the driver is a
        finding, and raises `Hang`. From the first use on, the process has our signal handlers.
        """
        if self._guard is None:
            self._guard = Guard(self._machine, self._crossings, self.library, self._latest_stack)
        return self._guard.call(address, arguments)

    def take_sanitizer_log(self) -> SanitizerLog:
        """Have the sanitizer that this process has loaded write there from now on."""
        file = os.memfd_create("sanitizer")
        ctypes.CDLL(None)["__sanitizer_set_report_fd"](ctypes.c_void_p(file))
        return SanitizerLog(f"/proc/self/fd/{file}", Life(), self._machine.findings, True)

    def address_of(self, pointer: Pointer) -> int:
        """Return a real address for USM or `Host.malloc` memory. Device memory cannot be read."""
        return self._dispatcher.caller.addresses.address_of(pointer)

    def pointer_at(self, address: int) -> Pointer | None:
        """Return the simulated memory at `address`, or None if there is none."""
        return self._dispatcher.caller.addresses.pointer_at(address)

    def adopt(self, address: int, size: int) -> Pointer:
        """As `pointer_at`, but `size` bytes of the process's own memory get a pointer too."""
        return self.pointer_at(address) or self._dispatcher.caller.adopt(address, size)

    def handle_of(self, thing: object) -> int:
        """Return the C handle of a device or a driver object, such as a `ZeEvent`."""
        return self._dispatcher.caller.handles.number_of(thing)

    def object_of(self, handle: int) -> Any:
        """Return the device or driver object behind a C handle, or None if it is no handle."""
        return self._dispatcher.caller.handles.get(handle)

    def module_image(self, kernels: Sequence[KernelCode]) -> bytes:
        """Return bytes that pass for SPIR-V, and give a module of these Python kernels."""
        return self._dispatcher.modules.image_of(kernels)

    def argument_bytes(self, value: object) -> bytes:
        """Return bytes that, as a kernel's argument, reach its body as `value`."""
        return self._dispatcher.caller.box(value)

    def _serve(self, number: int, slots: Any, count: int) -> int:
        stack = self._latest_stack()
        return self._crossings.call_in(self._dispatcher.dispatch, number, slots[:count], stack)

    def _latest_stack(self) -> Backtrace | None:
        known = self._backtraces
        return known.of(_frames(self.library.l0sim_latest_stack())) if known else None

    def _stack_of(self, thread: int) -> Backtrace | None:
        known = self._backtraces
        return known.of(_frames(self.library.l0sim_stack_of(c_size_t(thread)))) if known else None

    def _describe_process(self) -> Process:
        try:
            room = NARROW if THREAD.is_loaded else WIDE
            addresses = AddressSpace(_reserve_addresses(room), room=room)
            host = addresses.arenas[0]
            access = mmap.PROT_READ | mmap.PROT_WRITE
            _map(host.address, host.size, access, mmap.MAP_SHARED | _MAP_FIXED, host.file)
            ctypes.CDLL(None).madvise(*map(c_size_t, (host.address, host.size, mmap.MADV_DONTDUMP)))
            memory = os.open("/proc/self/mem", os.O_RDWR)
        except OSError as error:
            raise InputError(f"cannot reserve addresses for USM: {error.strerror}") from error
        entries = ctypes.addressof(ctypes.c_void_p.in_dll(self.library, "l0sim_entries"))
        services = _call_back, _show, _open_into, os.getpid()
        return Process(memory, addresses, entries, *services, host.file)


def _frames(stack: "ctypes._Pointer[_Stack]") -> bytes:
    return bytes(stack.contents.frames)[: stack.contents.size]


def _show(window: Window) -> None:
    address, size, path, offset, protection = window
    with open(path, "r+b", 0) as file:
        _map(address, size, protection, mmap.MAP_SHARED | _MAP_FIXED, file.fileno(), offset)


def _open_into(address: int, path: str) -> None:
    ctypes.c_int.from_address(address).value = os.open(path, os.O_RDONLY)


def _call_back(function: int, data: int) -> None:
    _HOST_FUNCTION(function)(data)


@cache
def _load_shim() -> ctypes.CDLL:
    shim = ctypes.CDLL(str(stand_in_loader()), ctypes.RTLD_GLOBAL)
    shim.l0sim_latest_stack.restype = shim.l0sim_stack_of.restype = ctypes.POINTER(_Stack)
    return shim


@cache
def _reserve_addresses(room: Room) -> int:
    """Return the start of a range that nothing can touch, which each driver takes in turn."""
    unbacked = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS
    return _map(room.first_address, room.host_bytes + room.device_bytes, 0, unbacked, -1)


def _map(address: int, size: int, access: int, flags: int, file: int, offset: int = 0) -> int:
    """Python's own `mmap` takes no address."""
    call = ctypes.CDLL(None, use_errno=True).mmap
    call.restype = ctypes.c_ssize_t
    flags |= _MAP_NORESERVE
    at = call(c_size_t(address), c_size_t(size), access, flags, file, c_size_t(offset))
    if at == -1:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return int(at)
