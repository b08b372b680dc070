"""Memory and event pools that one process opens from another's handle.

A handle is 64 bytes. As in Intel's driver, it starts with a file descriptor of its maker's, which
programs pass on or duplicate. Ours then has a key, and only that is read.
"""

import mmap
import struct
from typing import NoReturn

from l0sim.checks import rules
from l0sim.device.addresses import Window
from l0sim.device.backing import FileBacking
from l0sim.device.history import History
from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.device.objects import Context, EventPool, PhysicalMemory
from l0sim.device.topology import Device
from l0sim.machine import Machine
from l0sim.native import layouts
from l0sim.native.caller import Address, Caller
from l0sim.native.exports import Exports
from l0sim.native.faces.declaration import answers
from l0sim.spec.types import EventPoolFlag, ZeResult
from l0sim.ze.parts.usm import Usm

_HANDLE = struct.Struct("2Q48x")
_MEMORY_AND_POOLS = 0b11
_BY_VALUE = "- key:Q"
"""A handle is passed on the stack, so it comes after all six registers."""


class IpcFace:
    def __init__(self, machine: Machine, caller: Caller, exports: Exports) -> None:
        self._registry = machine.registry
        self._report = machine.report
        self._usm: Usm = machine.ze.entrance.parts[Usm]
        self._exports = exports
        self._caller = caller
        self._process = caller.process
        self._addresses = caller.addresses

    @answers("zeDriverGetIpcProperties", "- properties")
    def get_properties(self, properties: Address) -> None:
        self._process.fill(properties, layouts.IPC, flags=_MEMORY_AND_POOLS)

    @answers("zeMemGetIpcHandle", "context address handle")
    @answers("zeMemGetIpcHandleWithProperties", "context address - handle")
    def export_memory(self, context: Context, address: Address, handle: Address) -> None:
        """It is a handle of the whole allocation, wherever in that the address is.

        Physical memory is named by where it is mapped, or by its own handle.
        """
        if isinstance(physical := self._caller.handles.get(address), PhysicalMemory):
            self._write(handle, physical.allocation)
            return
        pointer = self._caller.pointer(address, 0)
        allocation = pointer.allocation
        behind = (
            allocation.mappings.at(pointer.offset).physical if allocation.mappings else allocation
        )
        if (
            allocation.type is MemoryType.UNKNOWN
            or allocation.freed
            or not isinstance(behind, Allocation)
        ):
            problem = f"was given {pointer}, which is neither live USM nor mapped"
            self._report.refuse(rules.IPC_HANDLE, ZeResult.INVALID_ARGUMENT, problem)
        self._write(handle, behind.original or behind)

    @answers("zeMemOpenIpcHandle", "context device - address - -", _BY_VALUE)
    def open_memory(self, context: Context, device: Device, address: Address, key: int) -> None:
        original = self._exports.get(key)
        if not isinstance(original, Allocation) or original.freed:
            self._refuse(f"{original}, which is freed" if isinstance(original, Allocation) else "")
        backing = original.backing
        assert isinstance(backing, FileBacking)
        # Races between the processes are found as those within one are.
        original.history = original.history or History()
        copy = Allocation(
            self._usm.name("imported"),
            original.type,
            original.size,
            original.device,
            context=context,
            history=original.history,
            original=original,
            backing=backing.share(),
        )
        start = self._addresses.reserve(copy)
        access = mmap.PROT_READ | mmap.PROT_WRITE
        self._show(copy, Window.onto(start, copy.size, backing.file, backing.offset, access))
        self._usm.add(context, copy)
        self._process.store(address, "Q", start)

    @answers("zeMemCloseIpcHandle", "context address")
    def close_memory(self, context: Context, address: Address) -> None:
        pointer = self._caller.pointer(address, 0)
        if pointer.allocation.original is None:
            # The driver frees it all the same, if it can.
            self._report(rules.IPC_HANDLE, f"was given {pointer}, which no IPC handle opened")
        self._usm.mem_free(context, Pointer(pointer.allocation))

    @answers("zeMemPutIpcHandle", "context")
    @answers("zeEventPoolPutIpcHandle", "context")
    def put_handle(self, context: Context) -> None:
        """A handle holds nothing of its own."""

    @answers("zeEventPoolGetIpcHandle")
    def export_pool(self, pool: EventPool, handle: Address) -> None:
        if not pool.event_kind.flags & EventPoolFlag.IPC:
            problem = f"was given {pool}, which lacks the flag IPC"
            self._report.refuse(rules.IPC_HANDLE, ZeResult.UNSUPPORTED_FEATURE, problem)
        self._write(handle, pool)

    @answers("zeEventPoolOpenIpcHandle", "context pool - - - -", _BY_VALUE)
    def open_pool(self, context: Context, pool: Address, key: int) -> None:
        original = self._exports.get(key)
        if not isinstance(original, EventPool) or original.destroyed_by:
            self._refuse(
                f"{original}, which is destroyed" if isinstance(original, EventPool) else ""
            )
        kind = original.event_kind._replace(context=context)
        copy = EventPool(kind, original.count, original.shared_slots, is_imported=True)
        self._caller.handle_out(pool, self._registry.add(copy, context))

    @answers("zeEventPoolCloseIpcHandle")
    def close_pool(self, pool: EventPool) -> None:
        if not pool.is_imported:
            self._report(rules.IPC_HANDLE, f"was given {pool}, which no IPC handle opened")
        self._registry.remove(pool)

    def hide(self, allocation: Allocation) -> None:
        """Take away the window of an import that is no longer in use."""
        if allocation.original and (address := self._addresses.known_address(allocation)):
            self._show(allocation, self._addresses.blank(address, allocation.size))

    def _show(self, allocation: Allocation, window: Window) -> None:
        self._addresses.show(window)
        if allocation.type is not MemoryType.DEVICE:
            self._process.show(window)

    def _write(self, handle: int, thing: Allocation | EventPool) -> None:
        key = self._exports.key_of(thing, self._addresses)
        self._process.write(handle, _HANDLE.pack(self._process.spare_file, key))

    def _refuse(self, of_what: str) -> NoReturn:
        problem = f"was given a handle of {of_what or 'nothing of that kind'}"
        self._report.refuse(rules.IPC_HANDLE, ZeResult.INVALID_ARGUMENT, problem)
