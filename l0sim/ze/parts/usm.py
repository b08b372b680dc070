"""USM allocation."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from attrs import define, field

from l0sim.checks import rules
from l0sim.checks.arguments import ArgumentCheck
from l0sim.checks.reporting import Reporter
from l0sim.compiled.launcher import Launcher
from l0sim.core.units import format_bytes
from l0sim.device.backing import PrivateBacking
from l0sim.device.blocks import Free
from l0sim.device.commands import Command, after_all_of
from l0sim.device.hooks import Hooks
from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.device.objects import Context, Memory
from l0sim.device.ordering import Order
from l0sim.device.registry import Registry
from l0sim.device.topology import Device
from l0sim.device.waiting import Waits
from l0sim.spec.structures import Layout
from l0sim.spec.types import FreePolicy, ZeError, ZeResult
from l0sim.ze.declaration import BY_HAND, ON_HOST, Descriptor, creates, destroys, queries

_LABELS = {MemoryType.HOST: "host", MemoryType.DEVICE: "device_mem", MemoryType.SHARED: "shared"}
_LIMITS = Descriptor(None, Layout(0x20001, "relaxed:I&1"))
_ASK_FOR_MORE = (
    "The device grants more with relaxed limits, which Intel's v1 adapter asks for under "
    "UR_L0_ENABLE_RELAXED_ALLOCATION_LIMITS=1."
)
_FREE_DESC = Layout(0x1000A, "policy:I")


@define(eq=False)
class Usm:
    _devices: Sequence[Device]
    _waits: Waits
    _order: Order
    _registry: Registry
    _hooks: Hooks
    _launcher: Launcher
    _check: ArgumentCheck
    _report: Reporter
    _made: Counter[str] = field(init=False, factory=Counter)
    _live: dict[Pointer, Memory] = field(init=False, factory=dict)

    @creates("zeMemAllocHost", "context", _LIMITS, "size:Q alignment:Q >", needs=ON_HOST)
    def mem_alloc_host(
        self, context: Context, size: int, *, alignment: int = 0, relaxed: bool = False
    ) -> Pointer:
        """Return zeroed memory on the host, which every device can reach.

        Unless limits are `relaxed`, no allocation may be above the device's `max_alloc_bytes`.
        """
        return self._allocate(context, MemoryType.HOST, size, None, alignment, relaxed)

    @creates("zeMemAllocDevice", "context", _LIMITS, "size:Q alignment:Q device >")
    def mem_alloc_device(
        self,
        context: Context,
        size: int,
        device: Device,
        *,
        alignment: int = 0,
        relaxed: bool = False,
    ) -> Pointer:
        """Return zeroed memory on `device`, which the host cannot touch."""
        self._check.not_null(device)
        return self._allocate(context, MemoryType.DEVICE, size, device, alignment, relaxed)

    @creates("zeMemAllocShared", "context", _LIMITS, "- size:Q alignment:Q device >")
    def mem_alloc_shared(
        self,
        context: Context,
        size: int,
        device: Device | None = None,
        *,
        alignment: int = 0,
        relaxed: bool = False,
    ) -> Pointer:
        """Return zeroed memory for the host and the devices alike."""
        return self._allocate(context, MemoryType.SHARED, size, device, alignment, relaxed)

    @destroys("zeMemFree", "context pointer[0]")
    def mem_free(self, context: Context, pointer: Pointer) -> None:
        """Free memory at once, whether or not commands still use it."""
        self._free(pointer)

    @destroys("zeMemFreeExt", "context", _FREE_DESC, "pointer[0]")
    def mem_free_ext(self, context: Context, pointer: Pointer, policy: int) -> None:
        """Free memory that submitted commands may still use. `policy` holds `FreePolicy` bits.

        BLOCKING waits for those commands. DEFER returns at once, and the device has the room
        back when they have ended. With neither, this is `mem_free`.
        """
        if int(policy) & ~sum(FreePolicy):
            problem = f"was given {policy:#x}, which is no FreePolicy"
            self._report.refuse(rules.FLAGS_UNDEFINED, ZeResult.INVALID_ENUMERATION, problem)
        allocation = self._live_memory(pointer).allocation
        users = [*allocation.users]
        if policy & FreePolicy.BLOCKING:
            with suppress(ZeError):  # A lost device has no work left to wait for.
                for command in users:
                    self._waits.inside_driver(command)
        elif policy & FreePolicy.DEFER:
            allocation.users.clear()
        self._free(pointer, [each for each in users if policy and not each.ended], bool(policy))

    @queries("zeMemGetAllocProperties", BY_HAND)
    def mem_get_alloc_properties(
        self, context: Context, pointer: Pointer
    ) -> tuple[MemoryType, Device | None]:
        """Return the memory's type and device. It is UNKNOWN unless it is live USM."""
        allocation = pointer.allocation
        if allocation.freed:
            return MemoryType.UNKNOWN, None
        if allocation.mappings:
            segment = allocation.mappings.at(pointer.offset)
            if segment.backing is None or segment.on_host:
                return MemoryType.HOST if segment.backing else MemoryType.UNKNOWN, None
        return allocation.type, allocation.device

    def _live_memory(self, pointer: Pointer) -> Memory:
        memory = self._live.get(pointer)
        if memory is None:
            problem = f"was given {pointer}, which is not the start of live USM"
            self._report.refuse(
                rules.MEM_FREE_UNKNOWN, ZeResult.INVALID_ARGUMENT, problem, about=[pointer]
            )
        return memory

    def _free(self, pointer: Pointer, after: Sequence[Command] = (), waits: bool = False) -> None:
        """End the allocation now, and give its room back once the commands `after` have ended."""
        self._registry.remove(memory := self._live_memory(pointer))
        del self._live[pointer]
        allocation = pointer.allocation
        allocation.freed = True
        allocation.free = Free(memory.destroyed_by, self._order.advance(), lambda _: waits)
        allocation.history = None
        after_all_of(after, partial(self._give_room_back, allocation))
        # Which memory a compiled kernel uses is not known yet, so the bytes outlast them all.
        after_all_of((*after, *self._launcher.unfinished), partial(self._release, allocation))

    def _give_room_back(self, allocation: Allocation) -> None:
        if not allocation.original and (holder := self._holder(allocation.type, allocation.device)):
            holder.allocated_bytes -= allocation.size

    def _release(self, allocation: Allocation) -> None:
        for hook in self._hooks.released:
            hook(allocation)
        # As under a native program, whose address space gives the pages back.
        if isinstance(allocation.backing, PrivateBacking):
            allocation.backing.release()

    def _allocate(
        self,
        context: Context,
        memory_type: MemoryType,
        size: int,
        device: Device | None,
        alignment: int,
        relaxed: bool,
    ) -> Pointer:
        if alignment.bit_count() > 1:
            problem = f"was given the alignment {alignment:,}, which is no power of two"
            self._report(rules.MEM_ALIGNMENT, problem, "The memory is aligned to a page.")
            alignment = 0
        self._check_size(size, device or self._devices[0], relaxed)
        if holder := self._holder(memory_type, device):
            holder.take(size, on_host=memory_type is MemoryType.HOST)
        label = _LABELS[memory_type]
        allocation = Allocation(self.name(label), memory_type, size, device)
        allocation.context, allocation.alignment = context, alignment
        return self.add(context, allocation)

    def _check_size(self, size: int, device: Device, relaxed: bool) -> None:
        limit = device.memory_bytes if relaxed else device.max_alloc_bytes
        if not 0 < size <= limit:
            problem = f"asked for {format_bytes(size)}, outside 1 to {format_bytes(limit)}"
            advice = [_ASK_FOR_MORE] if 0 < size <= device.memory_bytes else []
            self._report.refuse(rules.MEM_SIZE, ZeResult.UNSUPPORTED_SIZE, problem, *advice)

    def _holder(self, memory_type: MemoryType, device: Device | None) -> Device | None:
        """Whose memory it takes. An integrated device's is the host's, which else has no end."""
        if memory_type is MemoryType.DEVICE or (device and device.profile.integrated):
            return device
        return next((each for each in self._devices if each.profile.integrated), None)

    def name(self, label: str) -> str:
        """Return the next of that kind."""
        self._made[label] += 1
        return f"{label}[{self._made[label] - 1}]"

    def add(self, context: Context, allocation: Allocation) -> Pointer:
        """Make it live USM, which can be freed."""
        pointer = Pointer(allocation)
        memory = self._live[pointer] = self._registry.add(Memory(allocation), context)
        allocation.made_at = memory.origin.where
        return pointer
