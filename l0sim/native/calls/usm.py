"""USM allocation, copies and fills."""

from typing import Any

from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.device.objects import CommandList, Context, Event
from l0sim.device.topology import Device
from l0sim.native.addresses import PAGE_BYTES
from l0sim.native.calls.base import CallsBase, answers, serves, uncounted
from l0sim.native.calls.lists import EVENTS
from l0sim.spec import layouts
from l0sim.spec.types import ZeError, ZeResult
from l0sim.ze.driver import Driver


def _check_alignment(alignment: int) -> None:
    if alignment.bit_count() > 1:
        raise ZeError(ZeResult.INVALID_ARGUMENT, f"the alignment {alignment} is no power of two")


class MemoryCalls(CallsBase):
    @serves("zeMemAllocHost", "context - u64 u64 >u64")
    def alloc_host(self, context: Context, size: int, alignment: int) -> int:
        _check_alignment(alignment)
        return self.addresses.address_of(self._ze.mem_alloc_host(context, size), alignment)

    @serves("zeMemAllocDevice", "context - u64 u64 device >u64")
    def alloc_device(self, context: Context, size: int, alignment: int, device: Device) -> int:
        _check_alignment(alignment)
        pointer = self._ze.mem_alloc_device(context, size, device)
        return self.addresses.address_of(pointer, alignment)

    @serves("zeMemAllocShared", "context - - u64 u64 device? >u64")
    def alloc_shared(self, context: Context, size: int, alignment: int, device: Device) -> int:
        _check_alignment(alignment)
        pointer = self._ze.mem_alloc_shared(context, size, device)
        return self.addresses.address_of(pointer, alignment)

    @serves("zeMemFree", "context ptr")
    def free(self, context: Context, address: int) -> None:
        pointer = self._pointer(address, 0)
        self._ze.mem_free(context, pointer)
        self.addresses.release(pointer.allocation)

    @serves("zeMemFreeExt", "context ptr ptr")
    def free_ext(self, context: Context, desc: int, address: int) -> None:
        pointer = self._pointer(address, 0)
        allocation = pointer.allocation
        users = list(allocation.users.prune())
        self._ze.mem_free_ext(context, pointer, *self._process.unpack(desc, layouts.FREE_DESC))

        def release_when_unused() -> None:
            while users and users[-1].ended:
                users.pop()
            if users:
                users[-1].ending_flag().waiters.append(release_when_unused)
            else:
                self.addresses.release(allocation)

        release_when_unused()

    @serves("zeMemGetAllocProperties", "context ptr ptr ptr?")
    def get_alloc_properties(
        self, context: Context, address: int, properties: int, device_out: int
    ) -> None:
        pointer = self._pointer(address, 0)
        kind, device = self._ze.mem_get_alloc_properties(context, pointer)
        start = address - pointer.offset if kind else 0
        self._process.fill(
            properties, layouts.ALLOCATION, type=kind, id=start, page_size=PAGE_BYTES
        )
        if device_out:
            self._process.store(device_out, "Q", self.handles.number_of(device))

    @answers("zeMemGetAddressRange", "context ptr ptr? ptr?")
    def get_address_range(self, context: Context, address: int, base: int, size: int) -> None:
        pointer = self._pointer(address, 0)
        if not _is_live_usm(pointer.allocation):
            raise ZeError(ZeResult.UNKNOWN, "the address is not in USM")
        for output, value in ((base, address - pointer.offset), (size, pointer.allocation.size)):
            if output:
                self._process.store(output, "Q", value)

    @serves("zeCommandListAppendMemoryCopy", f"list ptr ptr u64 {EVENTS}")
    def append_copy(self, *arguments: Any) -> None:
        self._ze.command_list_append_memory_copy(*self._copy(*arguments))

    @answers("zeCommandListAppendMemoryCopyWithParameters", f"list ptr ptr u64 - {EVENTS}")
    @answers("zeCommandListAppendMemoryCopyFromContext", f"list ptr - ptr u64 {EVENTS}")
    def append_copy_variant(self, *arguments: Any) -> None:
        uncounted(Driver.command_list_append_memory_copy)(self._ze, *self._copy(*arguments))

    @serves("zeCommandListAppendMemoryFill", f"list ptr ptr u64 u64 {EVENTS}")
    def append_fill(self, *arguments: Any) -> None:
        self._ze.command_list_append_memory_fill(*self._fill(*arguments))

    @answers("zeCommandListAppendMemoryFillWithParameters", f"list ptr ptr u64 u64 - {EVENTS}")
    def append_fill_variant(self, *arguments: Any) -> None:
        uncounted(Driver.command_list_append_memory_fill)(self._ze, *self._fill(*arguments))

    @serves("zeCommandListAppendMemoryCopyRegion", f"list {'ptr ptr u32 u32 ' * 2}{EVENTS}")
    def append_copy_region(self, target: CommandList, *arguments: Any) -> None:
        """The driver copies rows, so a region that is deeper than 1 is a copy for each slice."""
        signal: Event | None
        signal, wait = arguments[8:]
        destination, source = (_Region(self, *side) for side in (arguments[:4], arguments[4:8]))
        width, height = source.box.width, source.box.height
        depth = source.box.depth or 1

        def rows(z: int) -> tuple[Pointer, int, Pointer, int, int, int]:
            return *destination.slice(z), *source.slice(z), width, height

        if depth == 1:
            self._ze.command_list_append_memory_copy_region(target, *rows(0), signal, wait)
            return
        self._ze.command_list_append_memory_copy_region(target, *rows(0), None, wait)
        for z in range(1, depth):
            uncounted(Driver.command_list_append_memory_copy_region)(self._ze, target, *rows(z))
        if signal is not None:
            uncounted(Driver.command_list_append_barrier)(self._ze, target, signal)

    @serves("zeCommandListAppendMemoryPrefetch", "list ptr u64")
    def append_prefetch(self, target: CommandList, address: int, size: int) -> None:
        self._ze.command_list_append_memory_prefetch(target, self._pointer(address, size), size)

    @serves("zeCommandListAppendMemAdvise", "list device ptr u64 u32")
    def append_advice(
        self, target: CommandList, device: Device, address: int, size: int, advice: int
    ) -> None:
        pointer = self._pointer(address, size)
        self._ze.command_list_append_mem_advise(target, device, pointer, size, advice)

    def _copy(
        self, target: CommandList, destination: int, source: int, size: int, *events: object
    ) -> tuple[Any, ...]:
        return target, self._pointer(destination, size), self._pointer(source, size), size, *events

    def _fill(
        self, target: CommandList, start: int, pattern: int, width: int, size: int, *events: object
    ) -> tuple[Any, ...]:
        return target, self._pointer(start, size), self._process.read(pattern, width), size, *events


def _is_live_usm(allocation: Allocation) -> bool:
    return allocation.type is not MemoryType.UNKNOWN and not allocation.freed


class _Region:
    """One side of a copy of a region."""

    def __init__(
        self, calls: MemoryCalls, address: int, box: int, pitch: int, slice_pitch: int
    ) -> None:
        self.box = calls._process.unpack(box, layouts.REGION)
        self._pitch = pitch
        self._slice_pitch = slice_pitch
        last_slice = self._offset(max(self.box.depth - 1, 0))
        size = last_slice + max(self.box.height - 1, 0) * pitch + self.box.width
        self._start = calls._pointer(address, size)

    def slice(self, z: int) -> tuple[Pointer, int]:
        """Return the first row of that slice, and the pitch."""
        return self._start + self._offset(z), self._pitch

    def _offset(self, z: int) -> int:
        return int(self.box.x + self.box.y * self._pitch + (self.box.z + z) * self._slice_pitch)
