"""Turns a UR command into driver appends, for whichever list an adapter picks."""

from collections.abc import Callable, Sequence
from functools import singledispatch

from attrs import define

from adapter.api.commands import Command, Copy, Fill, Launch, Timestamp
from adapter.api.types import CommandType, UrError, UrResult
from adapter.common.context import Context
from adapter.common.counted import Counted
from adapter.common.device import Device
from adapter.common.program import Kernel
from l0sim import Pointer, ZeCommandList, ZeEvent

Append = Callable[[ZeCommandList, ZeEvent | None, Sequence[ZeEvent]], None]


@define
class Work:
    type: CommandType
    append: Append
    """Appends it to a list, with a signal event and the events to wait for."""
    keeps: Sequence[Counted] = ()
    """What must live until it has run."""
    batchable: bool = True
    must_block: bool = False
    timestamp: Pointer | None = None
    """Where it writes the device's ticks."""


@singledispatch
def plan(command: Command, context: Context, device: Device) -> Work:
    """Make the driver calls that come before the append, and return the rest."""
    raise UrError(UrResult.UNSUPPORTED_FEATURE, f"{type(command).__name__} is not supported")


@plan.register
def _fill(fill: Fill, context: Context, device: Device) -> Work:
    ze, step = context.driver, len(fill.pattern)

    def append(target: ZeCommandList, signal: ZeEvent | None, wait: Sequence[ZeEvent]) -> None:
        ze.command_list_append_memory_fill(
            target, fill.destination, fill.pattern, fill.size, signal, wait
        )

    def copy_each(target: ZeCommandList, signal: ZeEvent | None, wait: Sequence[ZeEvent]) -> None:
        source = context.backend.machine.host.malloc(fill.pattern)
        for offset in range(0, fill.size, step):
            destination = fill.destination + offset
            ze.command_list_append_memory_copy(target, destination, source, step, None, wait)
        ze.command_list_append_barrier(target, signal)

    if step.bit_count() == 1:
        return Work(CommandType.USM_FILL, append)
    # The driver fills only with powers of two. The copies read the caller's own pattern.
    return Work(CommandType.USM_FILL, copy_each, must_block=True)


@plan.register
def _copy(copy: Copy, context: Context, device: Device) -> Work:
    def append(target: ZeCommandList, signal: ZeEvent | None, wait: Sequence[ZeEvent]) -> None:
        context.driver.command_list_append_memory_copy(
            target, copy.destination, copy.source, copy.size, signal, wait
        )

    return Work(CommandType.USM_MEMCPY, append)


@plan.register
def _launch(launch: Launch, context: Context, device: Device) -> Work:
    ze, kernel = context.driver, launch.kernel
    assert isinstance(kernel, Kernel)
    ze_kernel = kernel.on(device)
    if launch.offset is not None:
        if "ZE_experimental_global_offset" not in context.backend.driver.extensions:
            raise UrError(UrResult.INVALID_VALUE, "the driver has no global offset extension")
        ze.kernel_set_global_offset_exp(ze_kernel, launch.offset)
    local_size = launch.local_size or ze.kernel_suggest_group_size(ze_kernel, launch.global_size)
    ze.kernel_set_group_size(ze_kernel, local_size)
    groups = [size // n for size, n in zip(launch.global_size, local_size, strict=True)]

    def append(target: ZeCommandList, signal: ZeEvent | None, wait: Sequence[ZeEvent]) -> None:
        ze.command_list_append_launch_kernel(target, ze_kernel, groups, signal, wait)

    return Work(CommandType.KERNEL_LAUNCH, append, keeps=(kernel,))


@plan.register
def _timestamp(_: Timestamp, context: Context, device: Device) -> Work:
    ticks = context.backend.machine.host.malloc(8)

    def append(target: ZeCommandList, signal: ZeEvent | None, wait: Sequence[ZeEvent]) -> None:
        context.driver.command_list_append_write_global_timestamp(target, ticks, signal, wait)

    return Work(CommandType.TIMESTAMP_RECORDING_EXP, append, batchable=False, timestamp=ticks)
