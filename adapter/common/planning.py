"""Turns each kind of UR command into `Work`."""

from collections.abc import Callable, Sequence
from typing import Any

from adapter.api import commands
from adapter.api.handles import unsupported
from adapter.api.types import CommandType
from adapter.common.buffer import address_of
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.launches import plan_launch
from adapter.common.work import Append, Work, wait_then_signal
from adapter.steps import step
from l0sim import Driver, Pointer, ZeCommandList, ZeEvent

_MAX_PATTERN_COPIES = 4096
"""Upstream appends a copy for each repeat. Past this many, one copy of a region does for all."""


Planner = Callable[[Any, Context, Device], Work]
"""Refuses a command, or says how to append it. Its buffers are where the device reaches them."""


class Planners(dict[type[commands.Command], Planner]):
    def __missing__(self, kind: type[commands.Command]) -> Planner:
        unsupported(f"command {kind.__name__}")


def _fill(fill: commands.Fill, context: Context, device: Device) -> Work:
    ze, place, width = context.driver, fill.destination, len(fill.pattern)
    start = place if isinstance(place, Pointer) else address_of(place)
    if width.bit_count() == 1:
        return Work(fill.type, ze.command_list_append_memory_fill, (start, fill.pattern, fill.size))
    # The driver fills only with powers of two.
    source, count = context.backend.machine.host.malloc(fill.pattern), fill.size // width
    if count <= _MAX_PATTERN_COPIES:
        append = context.backend.steps[repeat_pattern](ze, start, source, width, count)
        return Work(fill.type, append, reads_pattern=True)
    region = start, width, source, 0, width, count
    return Work(fill.type, ze.command_list_append_memory_copy_region, region, reads_pattern=True)


def _fill_rows(fill: commands.FillRows, context: Context, device: Device) -> Work:
    return context.backend.steps[fill_rows](fill, context)


@step
def fill_rows(fill: commands.FillRows, context: Context) -> Work:
    """Upstream refuses this command. Here the rows are copied from a repeat of the pattern."""
    pattern, width = fill.pattern, fill.width
    aligned = width % len(pattern) == 0
    size = width if aligned else width * fill.height
    host = context.backend.machine.host
    source = host.malloc(
        pattern * (size // len(pattern)) if context.backend.machine.moves_bytes else size
    )
    region = fill.destination, fill.pitch, source, 0 if aligned else width, width, fill.height
    append = context.driver.command_list_append_memory_copy_region
    return Work(CommandType.USM_FILL_2D, append, region)


def _copy(copy: commands.Copy, context: Context, device: Device) -> Work:
    operands = address_of(copy.destination), address_of(copy.source), copy.size
    return Work(copy.type, context.driver.command_list_append_memory_copy, operands)


def _copy_rows(copy: commands.CopyRows, context: Context, device: Device) -> Work:
    ends = copy.destination, copy.destination_pitch, copy.source, copy.source_pitch
    append = context.driver.command_list_append_memory_copy_region
    return Work(CommandType.USM_MEMCPY_2D, append, (*ends, copy.width, copy.height))


def _copy_box(copy: commands.CopyBox, context: Context, device: Device) -> Work:
    """The simulated driver copies rows, so a deeper region is a copy for each slice."""
    ze, (width, height, depth) = context.driver, copy.region

    def rows(box: commands.Box, z: int) -> tuple[Pointer, int]:
        return address_of(box.place) + box.offset_of(0, 0, z), box.row_pitch

    append = ze.command_list_append_memory_copy_region
    slices = [
        (*rows(copy.destination, z), *rows(copy.source, z), width, height) for z in range(depth)
    ]
    if depth == 1:
        return Work(copy.type, append, slices[0])
    return Work(copy.type, _in_pieces(ze, append, slices))


def _prefetch(hint: commands.Prefetch, context: Context, device: Device) -> Work:
    def prefetch(target: ZeCommandList) -> None:
        if context.backend.steps[prefetches](hint):
            context.driver.command_list_append_memory_prefetch(target, hint.start, hint.size)

    append = wait_then_signal(context.driver, prefetch)
    return Work(CommandType.USM_PREFETCH, append, batchable=False)


@step
def prefetches(hint: commands.Prefetch) -> bool:
    """The driver has no prefetch towards the host."""
    return hint.to_device


def _advise(hint: commands.Advise, context: Context, device: Device) -> Work:
    def advise(target: ZeCommandList) -> None:
        context.driver.command_list_append_mem_advise(
            target, device.ze, hint.start, hint.size, hint.advice
        )

    return Work(CommandType.USM_ADVISE, wait_then_signal(context.driver, advise), batchable=False)


def _timestamp(_: commands.Timestamp, context: Context, device: Device) -> Work:
    ticks = context.backend.machine.host.malloc(8)
    append = context.driver.command_list_append_write_global_timestamp
    return Work(
        CommandType.TIMESTAMP_RECORDING_EXP, append, (ticks,), batchable=False, timestamp=ticks
    )


@step
def repeat_pattern(ze: Driver, start: Pointer, source: Pointer, size: int, count: int) -> Append:
    """Copy a pattern `count` times. The event is signalled once, after them all."""
    pieces = [(start + n * size, source, size) for n in range(count)]
    return _in_pieces(ze, ze.command_list_append_memory_copy, pieces)


def _in_pieces(ze: Driver, copy: Callable[..., None], pieces: Sequence[tuple[Any, ...]]) -> Append:
    def append(target: ZeCommandList, signal: ZeEvent | None, wait: Sequence[ZeEvent]) -> None:
        for n, operands in enumerate(pieces, 1):
            copy(target, *operands, signal if target.in_order and n == len(pieces) else None, wait)
            wait = ()
        if not target.in_order:
            ze.command_list_append_barrier(target, signal)

    return append


PLANNERS = Planners(
    {
        commands.Fill: _fill,
        commands.FillRows: _fill_rows,
        commands.Copy: _copy,
        commands.CopyBox: _copy_box,
        commands.CopyRows: _copy_rows,
        commands.Prefetch: _prefetch,
        commands.Advise: _advise,
        commands.Launch: plan_launch,
        commands.Timestamp: _timestamp,
    }
)
