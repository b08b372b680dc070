"""What the program holds, as the census and the report of leaks need to know it."""

from adapter.api.handles import Buffer, Event, Handle
from adapter.contract.records import Record
from adapter.contract.references import References
from l0sim import Call, Census, Measure, Pointer

EVENTS = Measure("program", Event.kind)
_BLOCKS, _USM_BYTES = Measure("program", "usm"), Measure("program", "usm", "bytes")
_BUFFER_BYTES = Measure("program", Buffer.kind, "bytes")


class Inventory:
    def __init__(self, census: Census) -> None:
        self.census = census
        self.references: dict[Handle, References] = {}
        """Those of each held handle that has been retained."""
        self.usm: dict[Pointer, tuple[int, Call]] = {}
        """The size of each live allocation, and the call that made it."""

    def count(self, handle: Handle, sign: int) -> None:
        """Note that the program has begun to hold `handle` or, with -1, has ceased to."""
        self.census.note(Measure("program", handle.kind), sign, handle.origin)
        if isinstance(handle, Buffer) and handle.parent is None:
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

    def note_allocation(self, record: Record) -> None:
        if record.result is not None:
            self._forget(record.result)  # Its free may have gone unseen.
            self.usm[record.result] = record.operand, record.call
            self.census.note(_BLOCKS, 1, record.call)
            self.census.note(_USM_BYTES, record.operand, record.call)

    def note_free(self, record: Record) -> None:
        self._forget(record.operand)

    def _forget(self, pointer: Pointer) -> None:
        if pointer in self.usm:
            size, origin = self.usm.pop(pointer)
            self.census.note(_BLOCKS, -1, origin)
            self.census.note(_USM_BYTES, -size, origin)
