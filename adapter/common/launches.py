"""A launch as driver calls."""

from collections.abc import Sequence

from adapter.api.commands import InBuffer, Launch
from adapter.api.handles import Buffer
from adapter.api.types import CommandType, UrError, UrResult
from adapter.common.buffer import address_of
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.launch_properties import launch_mode
from adapter.common.program import Kernel
from adapter.common.work import Work
from l0sim import ZeCommandList, ZeEvent


def plan_launch(launch: Launch, context: Context, device: Device) -> Work:
    ze, backend, kernel = context.driver, context.backend, launch.kernel
    assert isinstance(kernel, Kernel)
    ze_kernel = kernel.on(device)
    mode = backend.steps[launch_mode](launch, device.launch_capabilities())
    cooperative = mode.get("cooperative", False)
    extended = mode.keys() - {"cooperative"}
    if (
        launch.offset is not None
        and "ZE_experimental_global_offset" not in backend.driver.extensions
    ):
        raise UrError(UrResult.INVALID_VALUE, "the driver has no global offset extension")
    given = kernel.buffers if launch.arguments is None else dict(enumerate(launch.arguments))
    arguments = {
        index: address_of(InBuffer(value, 0)) if isinstance(value, Buffer) else value
        for index, value in given.items()
    }
    in_one_call = backend.launches_with_arguments and launch.arguments is not None and not extended

    def append(target: ZeCommandList, signal: ZeEvent | None, wait: Sequence[ZeEvent]) -> None:
        # The driver keeps these settings in the kernel, which other threads may launch too.
        with kernel.lock:
            if launch.offset is not None:
                ze.kernel_set_global_offset_exp(ze_kernel, launch.offset)
            local = launch.local_size or ze.kernel_suggest_group_size(ze_kernel, launch.global_size)
            groups = [size // n for size, n in zip(launch.global_size, local, strict=True)]
            if in_one_call:
                values = list(arguments.values())
                ze.command_list_append_launch_kernel_with_arguments(
                    target, ze_kernel, groups, local, values, signal, wait, cooperative=cooperative
                )
                return
            for index, value in arguments.items():
                ze.kernel_set_argument_value(ze_kernel, index, value)
            ze.kernel_set_group_size(ze_kernel, local)
            call = target, ze_kernel, groups, signal, wait
            if extended:
                ze.command_list_append_launch_kernel_with_parameters(*call, **mode)
            elif cooperative:
                ze.command_list_append_launch_cooperative_kernel(*call)
            else:
                ze.command_list_append_launch_kernel(*call)

    return Work(CommandType.KERNEL_LAUNCH, append, keeps=(kernel,))
