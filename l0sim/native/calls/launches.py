"""Kernel launches."""

from typing import Any

from l0sim.device.objects import CommandList, Kernel
from l0sim.native import rules
from l0sim.native.calls.base import passes, serves
from l0sim.native.calls.kernels import KernelCalls
from l0sim.native.calls.lists import EVENTS
from l0sim.native.spirv import CompiledKernel
from l0sim.spec import layouts
from l0sim.ze.driver import Driver

passes(
    "zeKernelSuggestMaxCooperativeGroupCount",
    "kernel >u32",
    Driver.kernel_suggest_max_cooperative_group_count,
)


def _by_value(x_and_y: int, z: int) -> tuple[int, int, int]:
    return x_and_y & 0xFFFF_FFFF, x_and_y >> 32, z


class LaunchCalls(KernelCalls):
    @serves("zeCommandListAppendLaunchKernel", f"list kernel ptr {EVENTS}")
    def launch(self, target: CommandList, kernel: Kernel, groups: int, *events: Any) -> None:
        self._ze.command_list_append_launch_kernel(target, kernel, self._groups(groups), *events)
        self._note_launch(kernel)

    @serves("zeCommandListAppendLaunchCooperativeKernel", f"list kernel ptr {EVENTS}")
    def cooperative(self, target: CommandList, kernel: Kernel, groups: int, *events: Any) -> None:
        launch = self._ze.command_list_append_launch_cooperative_kernel
        launch(target, kernel, self._groups(groups), *events)
        self._note_launch(kernel)

    @serves("zeCommandListAppendLaunchKernelWithParameters", f"list kernel ptr ptr? {EVENTS}")
    def with_parameters(
        self, target: CommandList, kernel: Kernel, groups: int, parameters: int, *events: Any
    ) -> None:
        self._ze.command_list_append_launch_kernel_with_parameters(
            target, kernel, self._groups(groups), *events, cooperative=self._cooperates(parameters)
        )
        self._note_launch(kernel)

    @serves(
        "zeCommandListAppendLaunchKernelWithArguments",
        f"list kernel u64 u32 u64 u32 ptr? ptr? {EVENTS}",
    )
    def with_arguments(self, target: CommandList, kernel: Kernel, *slots: Any) -> None:
        groups, size = _by_value(*slots[:2]), _by_value(*slots[2:4])
        values, parameters, *events = slots[4:]
        code, arguments = kernel.code, []
        # The call gives no sizes, so a Python kernel gets 8 bytes of each argument.
        if values and not isinstance(code, CompiledKernel):
            declared = max((*code.reads, *code.writes), default=-1) + 1
            count = declared if code.argument_count is None else code.argument_count
            arguments = [self._argument(v, 8) for v in self._process.load(values, "Q", count)]
        cooperative = self._cooperates(parameters)
        self._ze.command_list_append_launch_kernel_with_arguments(
            target, kernel, groups, size, arguments, *events, cooperative=cooperative
        )
        self._note_launch(kernel)

    def _groups(self, address: int) -> tuple[int, ...]:
        return tuple(self._process.unpack(address, layouts.GROUP_COUNT))

    def _cooperates(self, parameters: int) -> bool:
        desc = self._process.find(parameters, layouts.COOPERATIVE_DESC)
        return bool(desc and desc.cooperative)

    def _note_launch(self, kernel: Kernel) -> None:
        if isinstance(kernel.code, CompiledKernel):
            self._machine.findings.add(
                rules.KERNEL_NOT_RUN,
                self._machine.scheduler.caller(),
                f"compiled kernels such as {kernel.code.name} were not run",
                "Each launch took simulated time. It computed nothing, and touched no memory.",
            )
