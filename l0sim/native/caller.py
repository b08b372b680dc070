"""The process that calls the C driver: its handles and addresses, as our objects and pointers."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from attrs import define, frozen

from l0sim.checks import rules
from l0sim.core.units import format_bytes, plural
from l0sim.device import objects
from l0sim.device.memory import Pointer
from l0sim.device.topology import Device
from l0sim.machine import Machine
from l0sim.native.borrowing import Lender, borrow
from l0sim.native.handles import Handles
from l0sim.native.process import Process
from l0sim.spec.structures import Layout
from l0sim.spec.types import ZeResult


class Address(int):
    def __repr__(self) -> str:
        # The number would make reports differ between runs.
        return "an address"


@define(eq=False, repr=False)
class DriverHandle:
    devices: Sequence[Device]

    def __repr__(self) -> str:
        return "the driver"


@frozen(eq=False)
class Boxed:
    """A Python value that crosses C as a handle: a kernel's argument, or a list of kernels."""

    value: Any


_TRANSFERS = "zeCommandListAppendMemoryCopy", "zeCommandListAppendMemoryFill"
HANDLE_TYPES = (objects.Handle, objects.BuildLog, Device)
_SHORT_NOUNS = {
    objects.CommandQueue: "queue",
    objects.CommandList: "list",
    objects.EventPool: "pool",
    objects.BuildLog: "log",
    objects.ExecutableGraph: "executable",
}


def _noun(kind: type) -> str:
    return _SHORT_NOUNS.get(kind, kind.__name__.lower())


class Caller:
    def __init__(self, machine: Machine, process: Process, one_driver: bool) -> None:
        self.process = process
        roots = machine.ze.devices
        self.drivers = [
            DriverHandle(each) for each in ([roots] if one_driver else machine.devices_by_driver)
        ]
        tiles = (tile for root in roots for tile in root.sub_devices)
        self.handles = Handles([*self.drivers, *roots, *tiles])
        self.addresses = process.addresses
        self._lender = Lender(process)
        self._scheduler = machine.scheduler
        self._report = machine.report

    def required(self, address: int) -> int:
        if not address:
            result = ZeResult.INVALID_NULL_POINTER
            self._report.refuse(rules.HANDLE_NULL, result, "was given a null pointer")
        return address

    def object_of(self, kind: type, number: int) -> Any:
        thing = self.handles.get(number)
        if isinstance(thing, kind):
            return thing
        if not number:
            problem = f"was given a null {_noun(kind)}"
            self._report.refuse(rules.HANDLE_NULL, ZeResult.INVALID_NULL_HANDLE, problem)
        problem = f"was given {thing or 'something that is no handle'} as its {_noun(kind)}"
        self._report.refuse(rules.HANDLE_STALE, ZeResult.INVALID_NULL_HANDLE, problem)

    def driver_of(self, number: int) -> DriverHandle:
        """What is no driver's handle stands for the first."""
        thing = self.handles.get(number)
        return thing if isinstance(thing, DriverHandle) else self.drivers[0]

    def array(self, kind: type, count: int, address: int) -> list[Any]:
        if not count:
            return []
        if not address:
            problem = f"was given a null array of {plural(count, _noun(kind))}"
            rule = rules.WAITLIST_NULL if kind is objects.Event else rules.HANDLE_NULL
            self._report.refuse(rule, ZeResult.INVALID_ARGUMENT, problem)
        return [self.object_of(kind, number) for number in self.process.load(address, "Q", count)]

    def pointer(self, address: int, size: int) -> Pointer:
        """Return USM, or else `size` bytes of the program's own memory."""
        pointer = self.addresses.pointer_at(address)
        if pointer is not None:
            return pointer
        # An adapter polls its timestamps in memory, so no order is known between two of those.
        is_transferred = size and self._scheduler.current.driver_function.startswith(_TRANSFERS)
        # A range looks for any but a plain `int` by counting.
        is_stray = is_transferred and int(address) in self.addresses.span
        if is_stray and (pointer := self.addresses.nearest(address)):
            return pointer
        call = self._scheduler.caller()

        def report_fault() -> None:
            if not self.process.ended:
                problem = f"{format_bytes(size)} that were not all mapped when the command ran"
                self._report.findings.add(rules.MEM_ACCESS, call, f"{call} was given {problem}")

        if is_transferred:
            return self._lender.lend(address, size, report_fault)
        return borrow(self.process, address, size, report_fault)

    def adopt(self, address: int, size: int) -> Pointer:
        """Return a pointer to the program's own memory that leads back to `address`."""
        pointer = self.pointer(address, size)
        self.addresses.pin(pointer.allocation, address)
        return pointer

    def box(self, value: object) -> bytes:
        return self.handles.number_of(Boxed(value)).to_bytes(8, "little")

    def unbox(self, data: bytes) -> Boxed | None:
        thing = self.handles.get(int.from_bytes(data, "little"))
        return thing if isinstance(thing, Boxed) else None

    def handle_out(self, address: int, thing: object) -> None:
        self.process.store(address, "Q", self.handles.number_of(thing))

    def numbers_out(self, count: int, array: int, numbers: Sequence[int]) -> None:
        def write(number: int, address: int) -> None:
            self.process.store(address, "Q", number)

        self._list_out(count, array, 8, [partial(write, number) for number in numbers])

    def handles_out(self, count: int, array: int, things: Sequence[object]) -> None:
        self.numbers_out(count, array, [self.handles.number_of(thing) for thing in things])

    def structures_out(
        self, count: int, array: int, layout: Layout, *items: dict[str, Any]
    ) -> None:
        writers = [partial(self.process.fill, layout=layout, **item) for item in items]
        self._list_out(count, array, layout.stride, writers)

    def bytes_out(self, size: int, destination: int, data: bytes) -> None:
        """Answer a query that is made twice: first for the size, then for that many bytes."""
        room = self.process.load(size)[0]
        if room and destination:
            self.process.write(destination, data[:room])
        self.process.store(size, "Q", len(data))

    def _list_out(
        self, count: int, array: int, stride: int, writers: Sequence[Callable[[int], None]]
    ) -> None:
        """Answer a query that is made twice: first for the count, then for that many items."""
        room = self.process.load(count, "I")[0]
        if room:
            writers = writers[:room]
            for index, write in enumerate(writers if array else ()):
                write(array + index * stride)
        self.process.store(count, "I", len(writers))
