"""The object that a scenario is given."""

import sys
from collections.abc import Sequence
from typing import Literal

from adapter import Buffer, Context, Device, Kernel, Queue, Ur
from l0lab.running import rules
from l0sim import Call, Gate, InputError, KernelCode, Location, Machine, Pointer, file_and_line

__tracebackhide__ = True
_SHOWN_BYTES = 8


class Sim:
    """The UR API, the driver and the host of one machine, with short cuts for set-up.

    What `context`, `queue`, `usm` and `kernel` make is given back when the scenario ends, unless
    the scenario has done that. What it makes through `ur` is its own to release.
    """

    def __init__(self, machine: Machine, ur: Ur) -> None:
        self.machine = machine
        """The `Machine` under all of these."""
        self.ur = ur
        """The UR API: a `Ur`."""
        self.ze = machine.ze
        """The Level Zero API of the same machine: a `Driver`."""
        self.host = machine.host
        """Memory, threads, locks and time: a `Host`."""
        self.notes: list[str] = []
        self._queues: list[Queue] = []
        self._kernels: list[Kernel] = []
        self._usm: list[tuple[Pointer, Location]] = []
        self._devices: list[Device] | None = None
        self._context: Context | None = None
        self._first_use = Gate(machine.scheduler, "the first use of sim")

    @property
    def devices(self) -> list[Device]:
        """Every device."""
        if self._devices is None:
            with self._first_use:
                self._devices = self._devices or self.ur.device_get()
        return self._devices

    @property
    def device(self) -> Device:
        """The first."""
        return self.devices[0]

    @property
    def context(self) -> Context:
        """A context over every device."""
        if self._context is None:
            devices = self.devices
            with self._first_use:
                self._context = self._context or self.ur.context_create(devices)
        return self._context

    def queue(self, flags: int = 0, device: Device | None = None) -> Queue:
        """Return a queue, which is in-order unless `flags` says otherwise."""
        self._queues.append(
            queue := self.ur.queue_create(self.context, device or self.device, flags)
        )
        return queue

    def usm(
        self, kind: Literal["host", "device", "shared"], size: int, device: Device | None = None
    ) -> Pointer:
        """Return `size` bytes of host, device or shared USM, all zero."""
        if kind == "host":
            pointer = self.ur.usm_host_alloc(self.context, size)
        elif kind in ("device", "shared"):
            allocate = self.ur.usm_device_alloc if kind == "device" else self.ur.usm_shared_alloc
            pointer = allocate(self.context, device or self.device, size)
        else:
            raise InputError.unknown("kind of USM", str(kind), ("host", "device", "shared"))
        self._usm.append((pointer, callers_line()))
        return pointer

    def kernel(
        self, code: KernelCode | bytes, arguments: Sequence[object] = (), name: str = ""
    ) -> Kernel:
        """Build `code` in a program of its own, and set its arguments. SPIR-V needs a `name`.

        A SPIR-V kernel takes USM, a buffer or None for a pointer, and a size for local memory. A
        structure is `bytes`, a numpy value, or a tuple of those and pointers, with no padding.
        """
        ur = self.ur
        il, name = (code, name) if isinstance(code, bytes) else ([code], code.name)
        program = ur.program_create_with_il(self.context, il)
        ur.program_build(self.context, program)
        self._kernels.append(kernel := ur.kernel_create(program, name))
        ur.program_release(program)
        for index, value in enumerate(arguments):
            if isinstance(value, Buffer):
                ur.kernel_set_arg_mem_obj(kernel, index, value)
            elif isinstance(value, Pointer):
                ur.kernel_set_arg_pointer(kernel, index, value)
            else:
                ur.kernel_set_arg_value(kernel, index, value)
        return kernel

    def expect(self, actual: object, expected: object, what: str = "the value") -> bool:
        """Record an error unless the two are equal, and go on. Return whether they were."""
        if actual == expected:
            return True
        details = []
        if isinstance(actual, bytes) and isinstance(expected, bytes):
            pairs = enumerate(zip(actual, expected, strict=False))
            start = next((n for n, (a, b) in pairs if a != b), min(len(actual), len(expected)))
            details.append(f"They first differ at byte {start:,} of {len(actual):,}.")
            actual, expected = _hex(actual[start:]), _hex(expected[start:])
        else:
            actual, expected = repr(actual), repr(expected)
        call = Call("expect", None, callers_line())
        message = f"{what}: got {actual}, expected {expected}"
        self.machine.findings.add(rules.EXPECTATION, call, message, *details, cause=call.location)
        return False

    def note(self, text: str) -> None:
        """Add a line to the report."""
        self.notes.append(str(text))

    def finish(self) -> None:
        """End a scenario that ran to its end. The runner calls this."""
        ur, scheduler = self.ur, self.machine.scheduler
        self.machine.join_threads()
        for queue in self._queues:
            if queue.held:
                scheduler.pinned_location = queue.origin.location
                ur.queue_release(queue)
        for kernel in self._kernels:
            if kernel.held:
                scheduler.pinned_location = kernel.origin.location
                ur.kernel_release(kernel)
        if self._context and self._context.held:
            for pointer, scheduler.pinned_location in self._usm:
                if ur.holds_usm(pointer):
                    ur.usm_free(self.context, pointer)
            scheduler.pinned_location = self.context.origin.location
            ur.context_release(self.context)
        ur.finish()


def callers_line() -> Location:
    frame = sys._getframe(2)
    return Location(*file_and_line(frame))


def _hex(data: bytes) -> str:
    return data[:_SHOWN_BYTES].hex(" ") + (" ..." if len(data) > _SHOWN_BYTES else "") or "nothing"
