"""The launches of a command buffer that can be updated, as commands of a mutable list."""

from attrs import evolve

from adapter.api.commands import InBuffer, Launch, LaunchUpdate
from adapter.api.handles import Buffer, unsupported
from adapter.api.handles import Kernel as AnyKernel
from adapter.api.types import UrError, UrResult
from adapter.common.buffer import address_of
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.program import Kernel
from l0sim import LaunchChange, MutableFlag, ZeCommandList, ZeKernel

_MUTABLE_LISTS = "ZE_experimental_mutable_command_list"


class UpdatableLaunches:
    def __init__(self, context: Context, device: Device) -> None:
        if _MUTABLE_LISTS not in context.backend.driver.extensions:
            unsupported("updatable command buffers on this driver")
        self._ze = context.driver
        self._device = device
        self._launches: dict[str, tuple[int, Launch]] = {}
        """By label: the driver's id, and what the launch is now."""

    def declare(self, target: ZeCommandList, launch: Launch) -> None:
        """Take note of the launch that is appended next."""
        label = launch.label
        assert label is not None
        if label in self._launches:
            raise UrError(UrResult.INVALID_VALUE, f"another launch is labelled {label!r}")
        launch = evolve(launch, alternatives=(launch.kernel, *launch.alternatives))
        kernels = [self._native(kernel) for kernel in launch.alternatives]
        command = self._ze.command_list_get_next_command_id_exp(target, sum(MutableFlag), kernels)
        self._launches[label] = command, launch

    def check(self, change: LaunchUpdate) -> None:
        if change.label not in self._launches:
            result = UrResult.INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP
            raise UrError(result, f"no launch is labelled {change.label!r}")
        launch = self._launches[change.label][1]
        if change.kernel not in (None, *launch.alternatives):
            raise UrError(
                UrResult.INVALID_VALUE, f"{change.kernel} is no alternative of the launch"
            )
        sizes = change.global_size or launch.global_size, change.local_size, change.offset
        if len({len(each) for each in sizes if each is not None}) > 1:
            raise UrError(UrResult.INVALID_VALUE, "the sizes differ in their number of extents")

    def apply(self, target: ZeCommandList, change: LaunchUpdate) -> None:
        command, launch = self._launches[change.label]
        if change.kernel not in (None, launch.kernel):
            launch.kernel = change.kernel or launch.kernel
            swap = command, self._native(launch.kernel)
            self._ze.command_list_update_mutable_command_kernels_exp(target, [swap])
        groups = local = None
        if change.global_size or change.local_size:
            whole = launch.global_size = change.global_size or launch.global_size
            local = change.local_size or self._ze.kernel_suggest_group_size(
                self._native(launch.kernel), whole
            )
            groups = [size // n for size, n in zip(whole, local, strict=True)]
        arguments = {
            index: address_of(InBuffer(value, 0)) if isinstance(value, Buffer) else value
            for index, value in change.arguments.items()
        }
        changes = [LaunchChange(command, arguments, groups, local, change.offset)]
        self._ze.command_list_update_mutable_commands_exp(target, changes)
        self._ze.command_list_close(target)

    def _native(self, kernel: AnyKernel) -> ZeKernel:
        assert isinstance(kernel, Kernel)
        return kernel.on(self._device)
