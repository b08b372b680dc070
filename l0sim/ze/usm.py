"""USM allocation, copies and fills."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from l0sim.checks import rules
from l0sim.core.units import format_bytes
from l0sim.device.commands import Access, Command, Op
from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.device.objects import CommandList, Context, Event, Memory
from l0sim.device.ordering import Unseen
from l0sim.device.topology import Device
from l0sim.spec.types import FreePolicy, ZeError, ZeResult
from l0sim.ze.appends import AppendCalls
from l0sim.ze.base import entry
from l0sim.ze.transfers import route_transfer

_LABELS = {MemoryType.HOST: "host", MemoryType.DEVICE: "device_mem", MemoryType.SHARED: "shared"}


class MemoryCalls(AppendCalls):
    @entry("zeMemAllocHost")
    def mem_alloc_host(self, context: Context, size: int) -> Pointer:
        return self._allocate(context, MemoryType.HOST, size, None)

    @entry("zeMemAllocDevice")
    def mem_alloc_device(self, context: Context, size: int, device: Device) -> Pointer:
        self._require(device)
        return self._allocate(context, MemoryType.DEVICE, size, device)

    @entry("zeMemAllocShared")
    def mem_alloc_shared(
        self, context: Context, size: int, device: Device | None = None
    ) -> Pointer:
        return self._allocate(context, MemoryType.SHARED, size, device)

    @entry("zeMemFree")
    def mem_free(self, context: Context, pointer: Pointer) -> None:
        self._free(pointer)

    @entry("zeMemFreeExt")
    def mem_free_ext(self, context: Context, pointer: Pointer, policy: int) -> None:
        """Free memory that submitted commands may still use. `policy` holds `FreePolicy` bits.

        BLOCKING waits for those commands. DEFER returns at once, and the device has the room
        back when they have ended. With neither, this is `mem_free`.
        """
        if int(policy) & ~sum(FreePolicy):
            problem = f"was given {policy:#x}, which is no FreePolicy"
            self._refuse(rules.FLAGS_UNDEFINED, ZeResult.INVALID_ENUMERATION, problem)
        allocation = self._live_memory(pointer).allocation
        users = list(allocation.users.prune())
        if policy & FreePolicy.BLOCKING:
            with suppress(ZeError):  # A lost device has no work left to wait for.
                for command in users:
                    self._await_inside_driver(command)
        elif policy & FreePolicy.DEFER:
            allocation.users = Unseen()
        self._free(pointer, [command for command in users if policy and not command.ended])

    @entry("zeMemGetAllocProperties")
    def mem_get_alloc_properties(
        self, context: Context, pointer: Pointer
    ) -> tuple[MemoryType, Device | None]:
        allocation = pointer.allocation
        if allocation.freed:
            return MemoryType.UNKNOWN, None
        return allocation.type, allocation.device

    @entry("zeCommandListAppendMemoryCopy")
    def command_list_append_memory_copy(
        self,
        command_list: CommandList,
        destination: Pointer,
        source: Pointer,
        size: int,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a copy.

        On an immediate list, a small copy between pageable and device memory is done by the CPU,
        so the call blocks until that copy has run.
        """

        def copy() -> None:
            destination.view(size)[:] = source.view(size)

        op = Op("copy", 0, is_work=True)
        accesses = Access(destination, size, True), Access(source, size, False)
        if self._set_accesses(op, *accesses) and self._moves_bytes:
            op.effect = copy
        self._check_disjoint(*accesses)
        on_cpu = self._copies_on_cpu(destination, source, size)
        if on_cpu and command_list.stream is not None and not self._captures:
            op.on_cpu, op.cost_ns = True, size // self._costs.cpu_copy_gb_per_s
        else:
            route_transfer(op, self._profile, command_list, signal, size, destination, source)
        self._append(command_list, op, signal, wait)
        command = op.latest
        if command is not None and on_cpu:
            self._await_inside_driver(command)

    @entry("zeCommandListAppendMemoryCopyRegion")
    def command_list_append_memory_copy_region(
        self,
        command_list: CommandList,
        destination: Pointer,
        destination_pitch: int,
        source: Pointer,
        source_pitch: int,
        width: int,
        height: int,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a copy of `height` rows of `width` bytes. The pointers name the first rows."""

        def copy() -> None:
            for row in range(height):
                source_row = (source + row * source_pitch).view(width)
                (destination + row * destination_pitch).view(width)[:] = source_row

        op = Op("copy", 0, is_work=True)
        accesses = (
            Access.of_rows(destination, destination_pitch, width, height, True),
            Access.of_rows(source, source_pitch, width, height, False),
        )
        if self._set_accesses(op, *accesses) and self._moves_bytes:
            op.effect = copy
        self._check_disjoint(*accesses)
        route_transfer(op, self._profile, command_list, signal, width * height, destination, source)
        self._append(command_list, op, signal, wait)

    @entry("zeCommandListAppendMemoryFill")
    def command_list_append_memory_fill(
        self,
        command_list: CommandList,
        destination: Pointer,
        pattern: bytes,
        size: int,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        pattern = bytes(pattern)
        self._check_pattern(command_list, len(pattern), size)
        op = Op("fill", 0, is_work=True)
        if self._set_accesses(op, Access(destination, size, True)) and self._moves_bytes:
            op.effect = partial(destination.fill, pattern, size)
        route_transfer(op, self._profile, command_list, signal, size, destination)
        self._append(command_list, op, signal, wait)

    @entry("zeCommandListAppendMemoryPrefetch")
    def command_list_append_memory_prefetch(
        self, command_list: CommandList, pointer: Pointer, size: int
    ) -> None:
        """Append a hint. Migration is not modelled, so it only takes its place in the list."""
        self._append_hint(command_list, "prefetch", pointer, size)

    @entry("zeCommandListAppendMemAdvise")
    def command_list_append_mem_advise(
        self, command_list: CommandList, device: Device, pointer: Pointer, size: int, advice: int
    ) -> None:
        """Append a hint, as a prefetch does. No `MemoryAdvice` affects the model."""
        self._require(device)
        self._append_hint(command_list, "advice", pointer, size)

    def _append_hint(self, command_list: CommandList, kind: str, start: Pointer, size: int) -> None:
        op = Op(kind, self._costs.control_ns)
        self._set_accesses(op, Access(start, size, False))
        op.accesses = ()  # Its range must be valid, but a hint races with nothing.
        self._append(command_list, op, None, ())

    def _await_inside_driver(self, command: Command) -> None:
        if not command.ended:
            self._waits.for_flag(command.ending_flag(), announce=False)
        self._executor.see(command)

    def _live_memory(self, pointer: Pointer) -> Memory:
        memory = self._memory.get(pointer)
        if memory is None:
            problem = f"was given {pointer}, which is not the start of live USM"
            self._refuse(rules.MEM_FREE_UNKNOWN, ZeResult.INVALID_ARGUMENT, problem)
        return memory

    def _free(self, pointer: Pointer, after: Sequence[Command] = ()) -> None:
        """End the allocation now, and give its room back once the commands `after` have ended."""
        self._destroy(self._live_memory(pointer))
        del self._memory[pointer]
        allocation = pointer.allocation
        allocation.freed = True
        allocation.history = None
        device, pending = allocation.device, list(after)
        if allocation.type is not MemoryType.DEVICE or device is None:
            return

        def release() -> None:
            while pending and pending[-1].ended:
                pending.pop()
            if pending:
                pending[-1].ending_flag().waiters.append(release)
            else:
                device.allocated_bytes -= allocation.size

        release()

    def _allocate(
        self, context: Context, memory_type: MemoryType, size: int, device: Device | None
    ) -> Pointer:
        limit = (device or self._devices[0]).memory_bytes
        if not 0 < size <= limit:
            problem = f"asked for {format_bytes(size)}, outside 1 to {format_bytes(limit)}"
            self._refuse(rules.MEM_SIZE, ZeResult.UNSUPPORTED_SIZE, problem)
        if memory_type is MemoryType.DEVICE and device:
            if size > device.free_bytes:
                reason = f"{device} has {format_bytes(device.free_bytes)} free"
                raise ZeError(ZeResult.OUT_OF_DEVICE_MEMORY, reason)
            device.allocated_bytes += size
        label = _LABELS[memory_type]
        allocation = Allocation(f"{label}[{self._allocations[label]}]", memory_type, size, device)
        allocation.context = context
        self._allocations[label] += 1
        pointer = Pointer(allocation)
        memory = self._memory[pointer] = self._create(Memory(allocation), context)
        allocation.made_at = memory.origin.where
        return pointer

    def _check_disjoint(self, destination: Access, source: Access) -> None:
        if destination.overlaps(source):
            problem = f"copies from {source.pointer} to {destination.pointer}, which overlap"
            self._report(rules.COPY_OVERLAP, problem)

    def _check_pattern(self, command_list: CommandList, pattern_size: int, size: int) -> None:
        limit = command_list.device.groups[command_list.ordinal].max_fill_pattern_bytes
        if pattern_size > limit:
            problem = f"has a pattern of {pattern_size} bytes, where {command_list} takes {limit}"
            self._refuse(rules.FILL_PATTERN_MAX, ZeResult.INVALID_SIZE, problem)
        if pattern_size == 0:
            self._refuse(rules.FILL_SHAPE, ZeResult.INVALID_SIZE, "has an empty pattern")
        if pattern_size.bit_count() != 1 or size % pattern_size:
            problem = f"fills {format_bytes(size)} with a pattern of {format_bytes(pattern_size)}"
            self._report(rules.FILL_SHAPE, problem)

    def _copies_on_cpu(self, destination: Pointer, source: Pointer, size: int) -> bool:
        types = source.allocation.type, destination.allocation.type
        if types == (MemoryType.UNKNOWN, MemoryType.DEVICE):
            return 0 < size <= self._profile.driver.cpu_copy_to_device_bytes
        if types == (MemoryType.DEVICE, MemoryType.UNKNOWN):
            return 0 < size <= self._profile.driver.cpu_copy_from_device_bytes
        return False
