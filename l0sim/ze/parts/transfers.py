"""Copies, fills, and hints on memory."""

from collections.abc import Sequence
from functools import partial

from attrs import define

from l0sim.checks import rules
from l0sim.checks.arguments import ArgumentCheck
from l0sim.checks.reporting import Reporter
from l0sim.core.units import format_bytes
from l0sim.device.commands import Op
from l0sim.device.memory import Access, MemoryType, Pointer
from l0sim.device.objects import CommandList, Event
from l0sim.device.topology import Device
from l0sim.device.waiting import Waits
from l0sim.spec.types import ZeResult
from l0sim.ze.appender import Appender
from l0sim.ze.capture import Captures
from l0sim.ze.cpu_copies import has_nothing_to_wait_for, host_memory_of
from l0sim.ze.declaration import BY_HAND, EVENTS, appends
from l0sim.ze.routing import route_transfer

_COPY = "command_list destination[size] source[size] size:Q"
_FILL = "command_list destination[size] pattern[width] width:Q size:Q"


@define(eq=False)
class Transfers:
    _waits: Waits
    _appender: Appender
    _captures: Captures
    _check: ArgumentCheck
    _report: Reporter
    _moves_bytes: bool
    _follows_costs: bool

    @appends("zeCommandListAppendMemoryCopy", _COPY, EVENTS)
    @appends("zeCommandListAppendMemoryCopyWithParameters", _COPY, "-", EVENTS, c_only=True)
    @appends(
        "zeCommandListAppendMemoryCopyFromContext",
        "command_list destination[size] - source[size] size:Q",
        EVENTS,
        c_only=True,
    )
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
        so the call blocks until that copy has run. Under the `timed` schedule, so is a smaller one
        of host USM that has nothing to wait for. That orders nothing, as no program can rely on it.
        """

        def copy() -> None:
            destination.store(source.view(size).data)

        op = Op("copy", 0, is_work=True)
        accesses = Access(destination, size, True), Access(source, size, False)
        if self._appender.set_accesses(op, *accesses) and self._moves_bytes:
            op.effect = copy
        self._check_disjoint(*accesses)
        host_type = self._copies_on_cpu(command_list, destination, source, size, wait)
        if host_type is not None and not self._captures.open:
            op.on_cpu = True
            op.cost_ns = size // command_list.device.profile.costs.cpu_copy_gb_per_s
        else:
            route_transfer(op, command_list, signal, size, destination, source)
        self._appender.append(command_list, op, signal, wait)
        if op.latest is not None and host_type is MemoryType.UNKNOWN:
            # This counts as a wait of the host's, for the copy and all that it follows.
            self._waits.inside_driver(op.latest)
            command_list.has_dependencies = False
        elif op.latest is not None and op.on_cpu:
            self._waits.until_ended(op.latest)

    @appends("zeCommandListAppendMemoryCopyRegion", BY_HAND)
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
                (destination + row * destination_pitch).store(source_row.data)

        op = Op("copy", 0, is_work=True)
        accesses = (
            Access.of_rows(destination, destination_pitch, width, height, True),
            Access.of_rows(source, source_pitch, width, height, False),
        )
        if self._appender.set_accesses(op, *accesses) and self._moves_bytes:
            op.effect = copy
        self._check_disjoint(*accesses)
        route_transfer(op, command_list, signal, width * height, destination, source)
        self._appender.append(command_list, op, signal, wait)

    @appends("zeCommandListAppendMemoryFill", _FILL, EVENTS)
    @appends("zeCommandListAppendMemoryFillWithParameters", _FILL, "-", EVENTS, c_only=True)
    def command_list_append_memory_fill(
        self,
        command_list: CommandList,
        destination: Pointer,
        pattern: bytes,
        size: int,
        signal: Event | None = None,
        wait: Sequence[Event] = (),
    ) -> None:
        """Append a fill of `size` bytes with `pattern`, repeated."""
        pattern = bytes(pattern)
        pattern_size = len(pattern)
        limit = command_list.device.groups[command_list.ordinal].max_fill_pattern_bytes
        if pattern_size > limit:
            problem = f"has a pattern of {pattern_size} bytes, where {command_list} takes {limit}"
            self._report.refuse(rules.FILL_PATTERN_MAX, ZeResult.INVALID_SIZE, problem)
        if pattern_size == 0:
            self._report.refuse(rules.FILL_SHAPE, ZeResult.INVALID_SIZE, "has an empty pattern")
        if pattern_size.bit_count() != 1 or size % pattern_size:
            problem = f"fills {format_bytes(size)} with a pattern of {format_bytes(pattern_size)}"
            self._report(rules.FILL_SHAPE, problem)
        op = Op("fill", 0, is_work=True)
        if self._appender.set_accesses(op, Access(destination, size, True)) and self._moves_bytes:
            op.effect = partial(destination.fill, pattern, size)
        route_transfer(op, command_list, signal, size, destination)
        self._appender.append(command_list, op, signal, wait)

    @appends("zeCommandListAppendMemoryPrefetch", "command_list pointer[size] size:Q")
    def command_list_append_memory_prefetch(
        self, command_list: CommandList, pointer: Pointer, size: int
    ) -> None:
        """Append a hint. Migration is not modelled, so it only takes its place in the list."""
        self._append_hint(command_list, "prefetch", pointer, size)

    @appends("zeCommandListAppendMemAdvise", "command_list device pointer[size] size:Q advice:I")
    def command_list_append_mem_advise(
        self, command_list: CommandList, device: Device, pointer: Pointer, size: int, advice: int
    ) -> None:
        """Append a hint, as a prefetch does. No `MemoryAdvice` affects the model."""
        self._check.not_null(device)
        self._append_hint(command_list, "advice", pointer, size)

    def _append_hint(self, command_list: CommandList, kind: str, start: Pointer, size: int) -> None:
        op = Op(kind, command_list.device.profile.costs.control_ns)  # Assumed.
        self._appender.set_accesses(op, Access(start, size, False))
        op.accesses = ()  # Its range must be valid, but a hint races with nothing.
        self._appender.append(command_list, op, None, ())

    def _check_disjoint(self, destination: Access, source: Access) -> None:
        if destination.overlaps(source):
            problem = f"copies from {source.pointer} to {destination.pointer}, which overlap"
            self._report(rules.COPY_OVERLAP, problem, about=[source.pointer.allocation])

    def _copies_on_cpu(
        self,
        command_list: CommandList,
        destination: Pointer,
        source: Pointer,
        size: int,
        wait: Sequence[Event],
    ) -> MemoryType | None:
        """Return the type of the memory on the host, if the CPU does this copy."""
        stream = command_list.stream
        if stream is None:
            return None
        host_type = host_memory_of(command_list.device, destination, source, size)
        if host_type is not MemoryType.HOST:
            return host_type
        self._check.not_null(*wait)
        on_cpu = self._follows_costs and has_nothing_to_wait_for(command_list, stream, wait)
        return host_type if on_cpu else None
