"""Queries on USM, and copies of regions."""

from collections.abc import Sequence

from l0sim.device.addresses import PAGE_BYTES
from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.device.objects import CommandList, Context, Event
from l0sim.machine import Machine
from l0sim.native import layouts
from l0sim.native.caller import Address, Caller
from l0sim.native.faces.declaration import answers, converts
from l0sim.spec.types import ZeError, ZeResult
from l0sim.ze.declaration import EVENTS
from l0sim.ze.parts.barriers import Barriers
from l0sim.ze.parts.transfers import Transfers


class UsmFace:
    def __init__(self, machine: Machine, caller: Caller) -> None:
        self._ze = machine.ze
        self._caller = caller
        self._process = caller.process
        self._transfers: Transfers = machine.ze.entrance.parts[Transfers]
        self._barriers: Barriers = machine.ze.entrance.parts[Barriers]

    @converts("zeMemGetAllocProperties", "context address properties device_out?")
    def get_alloc_properties(
        self, context: Context, address: Address, properties: Address, device_out: Address
    ) -> None:
        pointer = self._caller.pointer(address, 0)
        kind, device = self._ze.mem_get_alloc_properties(context, pointer)
        start = address - pointer.offset if kind else 0
        self._process.fill(
            properties, layouts.ALLOCATION, type=kind, id=start, page_size=PAGE_BYTES
        )
        if device_out:
            self._caller.handle_out(device_out, device)

    @answers("zeMemGetAddressRange", "context address base? size?")
    def get_address_range(
        self, context: Context, address: Address, base: Address, size: Address
    ) -> None:
        pointer = self._caller.pointer(address, 0)
        allocation = pointer.allocation
        segment = allocation.mappings and allocation.mappings.at(pointer.offset)
        if not _is_live_usm(allocation) or (segment and not segment.backing):
            raise ZeError(ZeResult.ADDRESS_NOT_FOUND, "the address is not in USM")
        start, end = (segment.start, segment.end) if segment else (0, allocation.size)
        for output, value in ((base, address - pointer.offset + start), (size, end - start)):
            if output:
                self._process.store(output, "Q", value)

    @converts(
        "zeCommandListAppendMemoryCopyRegion",
        "target to to_box to_pitches:II origin origin_box origin_pitches:II",
        EVENTS,
    )
    def append_copy_region(
        self,
        target: CommandList,
        to: Address,
        to_box: Address,
        to_pitches: tuple[int, int],
        origin: Address,
        origin_box: Address,
        origin_pitches: tuple[int, int],
        signal: Event | None,
        wait: Sequence[Event],
    ) -> None:
        """The driver copies rows, so a region that is deeper than 1 is a copy for each slice."""
        destination = _Region(self._caller, to, to_box, *to_pitches)
        source = _Region(self._caller, origin, origin_box, *origin_pitches)
        width, height = source.box.width, source.box.height
        depth = source.box.depth or 1

        def rows(z: int) -> tuple[Pointer, int, Pointer, int, int, int]:
            return *destination.slice(z), *source.slice(z), width, height

        if depth == 1:
            self._ze.command_list_append_memory_copy_region(target, *rows(0), signal, wait)
            return
        self._ze.command_list_append_memory_copy_region(target, *rows(0), None, wait)
        for z in range(1, depth):
            self._transfers.command_list_append_memory_copy_region(target, *rows(z))
        if signal is not None:
            self._barriers.command_list_append_barrier(target, signal)


def _is_live_usm(allocation: Allocation) -> bool:
    return allocation.type is not MemoryType.UNKNOWN and not allocation.freed


class _Region:
    """One side of a copy of a region."""

    def __init__(
        self, caller: Caller, address: int, box: int, pitch: int, slice_pitch: int
    ) -> None:
        self.box = caller.process.unpack(box, layouts.REGION)
        self._pitch = pitch
        self._slice_pitch = slice_pitch
        last_slice = self._offset(max(self.box.depth - 1, 0))
        size = last_slice + max(self.box.height - 1, 0) * pitch + self.box.width
        self._start = caller.pointer(address, size)

    def slice(self, z: int) -> tuple[Pointer, int]:
        """Return the first row of that slice, and the pitch."""
        return self._start + self._offset(z), self._pitch

    def _offset(self, z: int) -> int:
        return int(self.box.x + self.box.y * self._pitch + (self.box.z + z) * self._slice_pitch)
