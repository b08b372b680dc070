"""What every C function shares: its signature, and the conversion of its arguments."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, NoReturn, TypeVar, cast

from attrs import define

from l0sim.checks import rules
from l0sim.checks.reporting import Reporter
from l0sim.core.findings import Rule
from l0sim.core.units import format_bytes
from l0sim.device import objects
from l0sim.device.memory import Pointer
from l0sim.device.topology import Device
from l0sim.machine import Machine
from l0sim.native.addresses import AddressSpace, borrow
from l0sim.native.handles import Handles
from l0sim.native.process import Process
from l0sim.spec.layouts import Layout
from l0sim.spec.types import ZeError, ZeResult
from l0sim.ze.base import entry
from l0sim.ze.driver import Driver

R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., object])


@define(eq=False, repr=False)
class DriverHandle:
    def __repr__(self) -> str:
        return "the driver"


@define(eq=False, repr=False)
class BuildLog:
    text: str = ""

    def __repr__(self) -> str:
        return "a build log"


_HANDLE_TYPES: dict[str, type] = {
    "driver": DriverHandle,
    "device": Device,
    "context": objects.Context,
    "queue": objects.CommandQueue,
    "list": objects.CommandList,
    "fence": objects.Fence,
    "pool": objects.EventPool,
    "event": objects.Event,
    "module": objects.Module,
    "log": BuildLog,
    "kernel": objects.Kernel,
    "graph": objects.Graph,
    "executable": objects.ExecutableGraph,
}
_OUTPUT_CODES = {">handle": "Q", ">u64": "Q", ">u32": "I", ">bool": "B"}

Converter = Callable[["CallsBase", Iterator[int]], object]


class Function(NamedTuple):
    """A C function. Its signature has a word for each argument:

    - `u32` or `u64`, `ptr` for an address, or the kind of a handle. A `?` allows null.
    - `[kind]` for a count and an array of handles.
    - `-` for an argument that is ignored.
    - Last, one of `_OUTPUT_CODES` for the address to which the body's result goes.
    """

    signature: str
    converters: list[Converter]
    output: str | None
    body: Callable[..., object]


SERVED: dict[str, Function] = {}


def serves(function: str, signature: str) -> Callable[[F], F]:
    """Make a method the C function of that name. It calls the driver's entry of the same name."""

    def register(body: F) -> F:
        words = signature.split()
        output = words.pop() if words[-1] in _OUTPUT_CODES else None
        SERVED[function] = Function(signature, [*map(_converter, words)], output, body)
        return body

    return register


def answers(function: str, signature: str) -> Callable[[F], F]:
    """As `serves`, where the driver has no such entry. The call is counted and timed here."""

    @entry(function)
    def enter(*_: Any) -> None: ...

    def register(method: F) -> F:
        def body(self: CallsBase, *arguments: object) -> object:
            # Addresses would make reports differ between runs.
            enter(self._ze, *(a for a in arguments if not isinstance(a, int | None)))
            return method(self, *arguments)

        serves(function, signature)(body)
        return method

    return register


def passes(function: str, signature: str, method: Callable[..., object]) -> None:
    """Serve a C function by a `method` of the driver that takes the same arguments."""
    serves(function, signature)(lambda self, *arguments: method(self._ze, *arguments))


def uncounted(method: Callable[..., R]) -> Callable[..., R]:
    """Return a driver's entry without its count and cost, for a variant that has its own."""
    return cast(Callable[..., R], inspect.unwrap(method))


_IGNORED = object()


def _converter(word: str) -> Converter:
    optional, kind = word.endswith("?"), word.strip("[]?")
    if word == "-":
        return lambda _, slots: (next(slots), _IGNORED)[1]
    if kind == "u32":
        return lambda _, slots: next(slots) & 0xFFFF_FFFF
    if kind == "u64" or word == "ptr?":
        return lambda _, slots: next(slots)
    if kind == "ptr":
        return lambda calls, slots: calls._required(next(slots))
    if word.startswith("["):
        return lambda calls, slots: calls._array(kind, next(slots) & 0xFFFF_FFFF, next(slots))
    return lambda calls, slots: calls._object(kind, next(slots), optional)


class CallsBase:
    """The state under the groups of C functions. There is one for each process."""

    def __init__(self, machine: Machine, process: Process) -> None:
        self._driver = DriverHandle()
        roots = uncounted(Driver.device_get)(machine.ze)
        tiles = (tile for root in roots for tile in root.sub_devices)
        self.handles = Handles([self._driver, *roots, *tiles])
        self.addresses = AddressSpace(process)
        self._machine = machine
        self._ze = machine.ze
        self._profile = machine.profile
        self._process = process
        self._report = Reporter(machine.findings, machine.scheduler, machine.checks)
        machine.hooks.destroying.append(self.handles.retire)

    def close(self) -> None:
        """Let go of a process that has ended."""
        self._process.close()
        with suppress(ValueError):
            self._machine.hooks.destroying.remove(self.handles.retire)

    def adopt(self, address: int, size: int) -> Pointer:
        """Return a pointer to the program's own memory that leads back to `address`."""
        pointer = self._pointer(address, size)
        self.addresses.pin(pointer.allocation, address)
        return pointer

    def _run(self, function: Function, slots: Iterator[int]) -> int:
        converted = [convert(self, slots) for convert in function.converters]
        output = function.output
        address = self._required(next(slots)) if output else 0
        value: Any = function.body(self, *[a for a in converted if a is not _IGNORED])
        if output is None:
            return int(value or 0)
        value = self.handles.number_of(value) if output == ">handle" else value
        self._process.store(address, _OUTPUT_CODES[output], value)
        return 0

    def _refuse(self, rule: Rule, result: ZeResult, problem: str) -> NoReturn:
        self._report(rule, problem, f"The call returned {result.name}.")
        raise ZeError(result, problem)

    def _required(self, address: int) -> int:
        if not address:
            result = ZeResult.INVALID_NULL_POINTER
            self._refuse(rules.HANDLE_NULL, result, "was given a null pointer")
        return address

    def _object(self, kind: str, number: int, optional: bool = False) -> object:
        thing = self.handles.get(number)
        if isinstance(thing, _HANDLE_TYPES[kind]) or (optional and not number):
            return thing
        if not number:
            problem = f"was given a null {kind}"
            self._refuse(rules.HANDLE_NULL, ZeResult.INVALID_NULL_HANDLE, problem)
        problem = f"was given {thing or 'something that is no handle'} as its {kind}"
        self._refuse(rules.HANDLE_STALE, ZeResult.INVALID_NULL_HANDLE, problem)

    def _array(self, kind: str, count: int, address: int) -> list[object]:
        if not count:
            return []
        if not address:
            problem = f"was given a null array of {count} {kind}s"
            rule = rules.WAITLIST_NULL if kind == "event" else rules.HANDLE_NULL
            self._refuse(rule, ZeResult.INVALID_ARGUMENT, problem)
        return [self._object(kind, number) for number in self._process.load(address, "Q", count)]

    def _pointer(self, address: int, size: int) -> Pointer:
        """Return USM, or else `size` bytes of the program's own memory."""
        pointer = self.addresses.pointer_at(address)
        if pointer is not None:
            return pointer
        call = self._machine.scheduler.caller()

        def report_fault() -> None:
            if not self._process.ended:
                problem = f"{format_bytes(size)} that were not all mapped when the command ran"
                self._machine.findings.add(rules.MEM_ACCESS, call, f"{call} was given {problem}")

        return borrow(self._process, address, size, report_fault)

    def _list_out(
        self, count: int, array: int, stride: int, writers: Sequence[Callable[[int], None]]
    ) -> None:
        """Answer a query that is made twice: first for the count, then for that many items."""
        room = self._process.load(count, "I")[0]
        if room:
            writers = writers[:room]
            for index, write in enumerate(writers if array else ()):
                write(array + index * stride)
        self._process.store(count, "I", len(writers))

    def _numbers_out(self, count: int, array: int, numbers: Sequence[int]) -> None:
        def write(number: int, address: int) -> None:
            self._process.store(address, "Q", number)

        self._list_out(count, array, 8, [partial(write, number) for number in numbers])

    def _handles_out(self, count: int, array: int, things: Sequence[object]) -> None:
        self._numbers_out(count, array, [self.handles.number_of(thing) for thing in things])

    def _structures_out(
        self, count: int, array: int, layout: Layout, *items: dict[str, Any]
    ) -> None:
        writers = [partial(self._process.fill, layout=layout, **item) for item in items]
        self._list_out(count, array, layout.stride, writers)

    def _bytes_out(self, size: int, destination: int, data: bytes) -> None:
        """Answer a query that is made twice: first for the size, then for that many bytes."""
        room = self._process.load(size)[0]
        if room and destination:
            self._process.write(destination, data[:room])
        self._process.store(size, "Q", len(data))
