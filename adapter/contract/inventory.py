"""What the program holds, as the census and the report of leaks need to know it."""

from collections.abc import Callable, Iterator
from weakref import WeakSet

from attrs import define, field

from adapter.api.handles import Buffer, Event, Handle, Kernel
from adapter.contract.records import Record
from adapter.contract.references import References
from l0sim import Call, Machine, Measure, Pointer

EVENTS = Measure("program", Event.kind)
_BLOCKS, _USM_BYTES = Measure("program", "usm"), Measure("program", "usm", "bytes")
_BUFFER_BYTES = Measure("program", Buffer.kind, "bytes")


@define
class Uses:
    """The commands that were given one buffer. A SYCL runtime keeps some for as long as that."""

    calls: WeakSet[Call] = field(factory=WeakSet)
    queues: dict[Handle, None] = field(factory=dict)
    refused: Record | None = None
    """The latest, if that failed."""


class Inventory:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.census = machine.registry.census
        self.references: dict[Handle, References] = {}
        """Those of each held handle that has been retained."""
        self.usm: dict[Pointer, tuple[int, Call]] = {}
        """The size of each live allocation, and the call that made it."""
        self.uses: dict[Buffer, Uses] = {}
        self.on_first_buffer: Callable[[], None] | None = None
        """Until then no command needs `note_command`."""

    def count(self, handle: Handle, sign: int) -> None:
        """Note that the program has begun to hold `handle` or, with -1, has ceased to."""
        self.census.note(Measure("program", handle.kind), sign, handle.origin)
        if not isinstance(handle, Buffer):
            return
        if sign > 0:
            self.uses[handle] = Uses()
        else:
            del self.uses[handle]
        if self.on_first_buffer:
            self.on_first_buffer()
            self.on_first_buffer = None
        if handle.parent is None:
            # One that a native program got unseen has no size.
            self.census.note(_BUFFER_BYTES, sign * getattr(handle, "size", 0), handle.origin)

    def retained(self, handle: Handle, call: Call) -> None:
        if handle not in self.references:
            self.references[handle] = References(handle.origin)
        self.references[handle].take(call)

    def released(self, handle: Handle, call: Call) -> None:
        """Only one that is in `references` needs this."""
        self.references[handle].give_back(call)
        if not handle.held:
            del self.references[handle]

    def note_command(self, record: Record) -> None:
        """Take one that has returned, well or not."""
        for buffer in _buffers_of(record):
            if uses := self.uses.get(buffer):
                uses.calls.add(record.call)
                if record.subject not in uses.queues:
                    uses.queues = {each: None for each in uses.queues if each.held}
                    uses.queues[record.subject] = None
                uses.refused = None if record.error is None else record

    def note_allocation(self, record: Record) -> None:
        if record.result is not None:
            self._forget(record.result)  # Its free may have gone unseen.
            self.usm[record.result] = record.operand, record.call
            self.census.note(_BLOCKS, 1, record.call)
            self.census.note(_USM_BYTES, record.operand, record.call)

    def note_free(self, record: Record) -> None:
        if record.freed:
            self._forget(record.operand)

    def _forget(self, pointer: Pointer) -> None:
        if pointer in self.usm:
            size, origin = self.usm.pop(pointer)
            self.census.note(_BLOCKS, -1, origin)
            self.census.note(_USM_BYTES, -size, origin)


def _buffers_of(record: Record) -> Iterator[Buffer]:
    for given in record.buffers or record.arguments:
        if isinstance(given, Kernel):
            yield from given.buffers.values()
        else:
            listed = given if isinstance(given, list | tuple) else (given,)
            yield from (each for each in listed if isinstance(each, Buffer))
