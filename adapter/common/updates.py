"""The launches of a command buffer that can be updated, as commands of a mutable list."""

from collections.abc import Iterator
from contextlib import contextmanager

from attrs import evolve

from adapter.api.commands import InBuffer, Launch, LaunchUpdate
from adapter.api.handles import Buffer, unsupported
from adapter.api.handles import Kernel as AnyKernel
from adapter.api.types import UrError, UrResult
from adapter.common.buffer import address_of
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.program import Kernel
from l0sim import LaunchChange, MutableFlag, Pointer, ZeCommandList, ZeKernel

_MUTABLE_LISTS = "ZE_experimental_mutable_command_list"
_ALWAYS_MUTABLE = (
    MutableFlag.KERNEL_ARGUMENTS
    | MutableFlag.GROUP_COUNT
    | MutableFlag.GROUP_SIZE
    | MutableFlag.GLOBAL_OFFSET
)


class UpdatableLaunches:
    def __init__(self, context: Context, device: Device) -> None:
        if _MUTABLE_LISTS not in context.backend.driver.extensions:
            unsupported("updatable command buffers on this driver")
        self._ze = context.driver
        self._device = device
        self._launches: dict[str, tuple[int, Launch]] = {}
        """By label: the driver's id, and what the launch is now."""

    @contextmanager
    def declaring(self, target: ZeCommandList, launch: Launch) -> Iterator[None]:
        """Take note of the launch that the block appends. One that fails leaves its label free."""
        label = launch.label
        assert label is not None
        if label in self._launches:
            raise UrError(UrResult.INVALID_VALUE, f"another launch is labelled {label!r}")
        may_swap = bool(launch.alternatives)
        launch = evolve(launch, alternatives=(launch.kernel, *launch.alternatives))
        kernels = [self._native(kernel) for kernel in launch.alternatives if may_swap]
        flags = _ALWAYS_MUTABLE | may_swap * MutableFlag.KERNEL_INSTRUCTION
        command = self._ze.command_list_get_next_command_id_exp(target, flags, kernels)
        yield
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
        changes_kernel = change.kernel is not None or change.arguments
        if changes_kernel and not self._device.properties.launch.mutable_kernels:
            unsupported(f"update of a kernel or its arguments on {self._device}")
        sizes = change.global_size or launch.global_size, change.local_size, change.offset
        if len({len(each) for each in sizes if each is not None}) > 1:
            raise UrError(UrResult.INVALID_VALUE, "the sizes differ in their number of extents")

    def apply(self, target: ZeCommandList, change: LaunchUpdate) -> None:
        command, launch = self._launches[change.label]
        if change.kernel not in (None, launch.kernel):
            launch.kernel = change.kernel or launch.kernel
            swap = command, self._native(launch.kernel)
            self._ze.command_list_update_mutable_command_kernels_exp(target, [swap])
        changes = [*self._of_arguments(command, change), *self._of_sizes(command, launch, change)]
        self._ze.command_list_update_mutable_commands_exp(target, changes)
        self._ze.command_list_close(target)

    def _of_arguments(self, command: int, change: LaunchUpdate) -> Iterator[LaunchChange]:
        """Upstream's chain has the values first, then the pointers, then the buffers."""

        def place_in_chain(item: tuple[int, object]) -> int:
            return isinstance(item[1], Pointer | None) + 2 * isinstance(item[1], Buffer)

        for index, value in sorted(change.arguments.items(), key=place_in_chain):
            given = address_of(InBuffer(value, 0)) if isinstance(value, Buffer) else value
            yield LaunchChange(command, {index: given})

    def _of_sizes(
        self, command: int, launch: Launch, change: LaunchUpdate
    ) -> Iterator[LaunchChange]:
        if change.global_size or change.local_size:
            whole = launch.global_size = change.global_size or launch.global_size
            local = change.local_size or self._ze.kernel_suggest_group_size(
                self._native(launch.kernel), whole
            )
            groups = [size // n for size, n in zip(whole, local, strict=True)]
            sizes = LaunchChange(command, groups=groups), LaunchChange(command, group_size=local)
            yield from sizes if change.local_size else reversed(sizes)
        if change.offset is not None:
            yield LaunchChange(command, offset=change.offset)

    def _native(self, kernel: AnyKernel) -> ZeKernel:
        assert isinstance(kernel, Kernel)
        return kernel.on(self._device)
