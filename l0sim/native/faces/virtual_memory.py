"""Reserved addresses, physical memory, and the mappings between them."""

import mmap

from l0sim.checks import rules
from l0sim.core.units import format_bytes
from l0sim.device.addresses import PAGE_BYTES, Window
from l0sim.device.backing import FileBacking
from l0sim.device.mappings import Mappings, Segment
from l0sim.device.memory import Access, Allocation, MemoryType, Pointer
from l0sim.device.objects import Context, Memory, PhysicalMemory
from l0sim.device.topology import Device
from l0sim.machine import Machine
from l0sim.native import layouts
from l0sim.native.caller import Address, Caller
from l0sim.native.exports import Exports
from l0sim.native.faces.declaration import answers
from l0sim.spec.types import MemoryAccess, ZeError, ZeResult
from l0sim.ze.parts.usm import Usm

_LARGE_PAGE_BYTES = 2**21
_ON_HOST = 2
_PLACE_OF_THE_FD = 20
_PROTECTIONS = {
    MemoryAccess.NONE: 0,
    MemoryAccess.READONLY: mmap.PROT_READ,
    MemoryAccess.READWRITE: mmap.PROT_READ | mmap.PROT_WRITE,
}


class VirtualMemoryFace:
    def __init__(self, machine: Machine, caller: Caller, exports: Exports) -> None:
        self._exports = exports
        self._registry = machine.registry
        self._report = machine.report
        self._arguments = machine.ze.entrance.arguments
        self._process = caller.process
        self._addresses = caller.addresses
        self._reserved: dict[Allocation, Memory] = {}
        self._usm: Usm = machine.ze.entrance.parts[Usm]

    @answers("zeVirtualMemQueryPageSize", "context device size:Q >Q")
    def query_page_size(self, context: Context, device: Device | None, size: int) -> int:
        return _LARGE_PAGE_BYTES if size >= _LARGE_PAGE_BYTES else PAGE_BYTES

    @answers("zeVirtualMemReserve", "context - size:Q >Q")
    def reserve(self, context: Context, size: int) -> int:
        """The start that a program asks for is only a hint, and is not taken."""
        self._require_pages(size, mmap.PAGESIZE, ZeResult.UNSUPPORTED_SIZE)
        name = self._usm.name("virtual")
        allocation = Allocation(name, MemoryType.DEVICE, size, mappings=Mappings(size))
        allocation.context, allocation.alignment = context, _LARGE_PAGE_BYTES
        address = self._addresses.reserve(allocation)
        memory = self._reserved[allocation] = self._registry.add(Memory(allocation), context)
        allocation.made_at = memory.origin.where
        return address

    @answers("zeVirtualMemFree", "context address size:Q")
    def free(self, context: Context, address: Address, size: int) -> None:
        """What is still mapped there is unmapped."""
        pointer, mappings = self._range(address, size)
        allocation = pointer.allocation
        if pointer.offset or size != allocation.size:
            problem = f"was given only a part of {allocation}"
            self._report.refuse(rules.VIRTUAL_RANGE, ZeResult.INVALID_ARGUMENT, problem)
        self._registry.remove(self._reserved.pop(allocation))
        self._put(pointer, mappings, Segment(0, size))
        allocation.freed, allocation.history = True, None
        self._addresses.release(allocation)

    @answers("zePhysicalMemCreate")
    def physical_create(
        self, context: Context, device: Device | None, desc: Address
    ) -> PhysicalMemory:
        flags, size = self._process.unpack(desc, layouts.PHYSICAL_DESC)
        if imported := self._process.find(desc, layouts.IMPORT_FD):
            return self._registry.add(PhysicalMemory(self._import(imported.fd, size)), context)
        if flags & _ON_HOST:
            self._require_pages(size, mmap.PAGESIZE, ZeResult.UNSUPPORTED_SIZE)
            allocation = Allocation("physical memory", MemoryType.HOST, size)
        else:
            self._arguments.not_null(device)
            assert device is not None
            self._require_pages(size, PAGE_BYTES, ZeResult.UNSUPPORTED_SIZE)
            device.take(size)
            allocation = Allocation("physical memory", MemoryType.DEVICE, size, device)
        # That moves its bytes into a file, which a window can show.
        self._addresses.address_of(Pointer(allocation))
        return self._registry.add(PhysicalMemory(allocation), context)

    @answers("zePhysicalMemGetProperties")
    def physical_get_properties(
        self, context: Context, memory: PhysicalMemory, properties: Address
    ) -> None:
        size = memory.allocation.size
        self._process.fill(properties, layouts.PHYSICAL, id=memory.index + 1, size=size)
        for stype, address in self._process.chain(properties):
            if stype == layouts.EXPORT_FD.stype:
                allocation = memory.allocation.original or memory.allocation
                path = self._exports.file_of(allocation, self._addresses)
                self._process.open_into(address + _PLACE_OF_THE_FD, path)

    @answers("zePhysicalMemDestroy")
    def physical_destroy(self, context: Context, memory: PhysicalMemory) -> None:
        """Wherever it is still mapped, there is nothing from now on."""
        physical = memory.allocation
        for allocation in self._reserved:
            assert allocation.mappings is not None
            for each in list(allocation.mappings.across(0, allocation.size)):
                if each.backing is physical.backing:
                    self._unmap(
                        Pointer(allocation, each.start), allocation.mappings, each.end - each.start
                    )
        self._registry.remove(memory)
        physical.freed = True
        if physical.original is None:
            self._exports.withdraw(physical)
            if physical.device:
                physical.device.allocated_bytes -= physical.size
            self._addresses.release(physical)
        else:
            physical.backing.release()

    @answers("zeVirtualMemMap", "context address size:Q memory offset:Q access:I")
    def map(
        self,
        context: Context,
        address: Address,
        size: int,
        memory: PhysicalMemory,
        offset: int,
        access: int,
    ) -> None:
        pointer, mappings = self._range(address, size)
        physical, start = memory.allocation, pointer.offset
        on_host = physical.device is None
        page = mmap.PAGESIZE if on_host else PAGE_BYTES
        for each in (size, start or page, offset or page):
            self._require_pages(each, page, ZeResult.UNSUPPORTED_ALIGNMENT)
        if offset + size > physical.size:
            problem = f"maps past the end of {memory}, which has {format_bytes(physical.size)}"
            self._report.refuse(rules.VIRTUAL_RANGE, ZeResult.INVALID_ARGUMENT, problem)
        if any(each.backing for each in mappings.across(start, start + size)):
            problem = f"maps {format_bytes(size)} at {pointer}, where memory is mapped already"
            self._report.refuse(rules.VIRTUAL_OVERLAP, ZeResult.INVALID_ARGUMENT, problem)
        pointer.allocation.device = physical.device or pointer.allocation.device
        shown = self._access(access), physical.backing, offset - start, on_host, physical
        self._put(pointer, mappings, Segment(start, start + size, *shown))

    @answers("zeVirtualMemUnmap", "context address size:Q")
    def unmap(self, context: Context, address: Address, size: int) -> None:
        self._require_pages(size, mmap.PAGESIZE, ZeResult.UNSUPPORTED_ALIGNMENT)
        self._unmap(*self._range(address, size), size)

    @answers("zeVirtualMemSetAccessAttribute", "context address size:Q access:I")
    def set_access(self, context: Context, address: Address, size: int, access: int) -> None:
        self._require_pages(size, mmap.PAGESIZE, ZeResult.UNSUPPORTED_ALIGNMENT)
        (pointer, mappings), wanted = self._range(address, size), self._access(access)
        for segment in mappings.exactly(pointer.offset, pointer.offset + size):
            segment.access = wanted
            self._show(pointer.allocation, segment, segment.on_host)

    @answers("zeVirtualMemGetAccessAttribute", "context address size:Q access alike")
    def get_access(
        self, context: Context, address: Address, size: int, access: Address, alike: Address
    ) -> None:
        """Tell that of the first page, and how far from there it is the same."""
        pointer, mappings = self._range(address, size)
        start, first = pointer.offset, mappings.at(pointer.offset).access
        others = (s.start for s in mappings.across(start, start + size) if s.access is not first)
        self._process.store(access, "I", first)
        self._process.store(alike, "Q", next(others, start + size) - start)

    def _import(self, descriptor: int, size: int) -> Allocation:
        original = self._exports.behind(self._process.pid, descriptor)
        if original is None or original.size < size:
            problem = f"was given a descriptor of no live physical memory of {format_bytes(size)}"
            self._report.refuse(rules.IPC_HANDLE, ZeResult.INVALID_ARGUMENT, problem)
        assert isinstance(original.backing, FileBacking)
        shared = original.backing.share()
        return Allocation(
            original.name, original.type, size, original.device, original=original, backing=shared
        )

    def _range(self, address: int, size: int) -> tuple[Pointer, Mappings]:
        pointer = self._addresses.pointer_at(address)
        if pointer is None or pointer.allocation not in self._reserved:
            problem = f"was given {pointer or 'an address'}, which is in no live reservation"
        elif not (size and pointer.fits(size)):
            problem = f"was given {format_bytes(size)} at {pointer}, which its reservation lacks"
        elif pointer.offset % mmap.PAGESIZE:
            problem = f"was given {pointer}, which is not the start of a page"
        else:
            assert pointer.allocation.mappings is not None
            return pointer, pointer.allocation.mappings
        self._report.refuse(rules.VIRTUAL_RANGE, ZeResult.INVALID_ARGUMENT, problem)

    def _require_pages(self, size: int, page: int, result: ZeResult) -> None:
        if not size or size % page:
            problem = f"was given {format_bytes(size)}, and not pages of {format_bytes(page)}"
            self._report.refuse(rules.VIRTUAL_RANGE, result, problem)

    def _access(self, value: int) -> MemoryAccess:
        if value not in _PROTECTIONS:
            self._arguments.member(value, MemoryAccess)
            raise ZeError(ZeResult.INVALID_ENUMERATION, f"{value} is no access attribute")
        return MemoryAccess(value)

    def _unmap(self, pointer: Pointer, mappings: Mappings, size: int) -> None:
        whole = Access(pointer, size, True)
        users = (each.op for each in pointer.allocation.users)
        if op := next((op for op in users if any(map(whole.overlaps, op.accesses))), None):
            problem = f"unmapped {format_bytes(size)} at {pointer} while {op} may still need them"
            self._report(rules.MEM_FREE_IN_USE, problem, op.why_unordered(), op.origin)
        self._put(pointer, mappings, Segment(pointer.offset, pointer.offset + size))

    def _put(self, pointer: Pointer, mappings: Mappings, segment: Segment) -> None:
        was_on_host = any(each.on_host for each in mappings.across(segment.start, segment.end))
        mappings.replace(segment)
        self._show(pointer.allocation, segment, segment.on_host or was_on_host)

    def _show(self, allocation: Allocation, segment: Segment, to_the_host: bool) -> None:
        address = self._addresses.address_of(Pointer(allocation, segment.start))
        size, backing = segment.end - segment.start, segment.backing
        window = self._addresses.blank(address, size)
        if isinstance(backing, FileBacking):
            offset = backing.offset + segment.start + segment.shift
            window = Window.onto(address, size, backing.file, offset, _PROTECTIONS[segment.access])
        self._addresses.show(window)
        if to_the_host:
            self._process.show(window)
