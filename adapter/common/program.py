"""Programs and kernels: one driver object for each device of the context."""

from collections.abc import Sequence

from adapter.api import handles
from adapter.api.types import UrError, UrResult
from adapter.common.context import Context
from adapter.common.device import Device
from adapter.common.failures import on_failure
from l0sim import SPIRV_MAGIC, KernelCode, ZeKernel, ZeModule


class Program(handles.Program):
    context: Context

    def __init__(self, context: Context, il: bytes | Sequence[KernelCode]) -> None:
        if isinstance(il, bytes) and not il.startswith(SPIRV_MAGIC):
            raise UrError(UrResult.INVALID_BINARY, "the IL is not SPIR-V")
        self.context = context
        self.modules: dict[Device, ZeModule] = {}
        self._il = il
        context.hold()

    def build(self) -> None:
        context = self.context
        for device in context.devices:
            if device not in self.modules:
                self.modules[device] = context.driver.module_create(context.ze, device.ze, self._il)

    def create_kernel(self, name: str) -> "Kernel":
        if not self.modules:
            raise UrError(UrResult.INVALID_PROGRAM_EXECUTABLE, f"{self} has not been built")
        return Kernel(self, name)

    def destroy(self) -> None:
        for module in self.modules.values():
            self.context.driver.module_destroy(module)
        self.context.drop()


class Kernel(handles.Kernel):
    context: Context

    def __init__(self, program: Program, name: str) -> None:
        self.context = program.context
        self.program = program
        self.buffers = {}
        self.lock = self.context.backend.lock(f"the lock of the kernel {name}")
        create = self.context.driver.kernel_create
        self._kernels: dict[Device, ZeKernel] = {}
        program.hold()
        with on_failure(self.drop):
            for device, module in program.modules.items():
                self._kernels[device] = create(module, name)

    def on(self, device: Device) -> ZeKernel:
        kernel = self._kernels.get(device) or self._kernels.get(device.root)
        if kernel is None:
            raise UrError(UrResult.INVALID_KERNEL, f"{self} was not built for {device}")
        return kernel

    def set_argument(self, index: int, value: object) -> None:
        # Where a buffer is will be known only at the launch.
        is_buffer = isinstance(value, handles.Buffer)
        for kernel in self._kernels.values():
            self.context.driver.kernel_set_argument_value(
                kernel, index, None if is_buffer else value
            )
        self.buffers.pop(index, None)
        if isinstance(value, handles.Buffer):
            self.buffers[index] = value

    def max_cooperative_groups(self, device: handles.Device, local_size: Sequence[int]) -> int:
        ze, kernel = self.context.driver, self.on(self.context.own_device(device))
        with self.lock:
            ze.kernel_set_group_size(kernel, local_size)
            return ze.kernel_suggest_max_cooperative_group_count(kernel)

    def destroy(self) -> None:
        for kernel in self._kernels.values():
            self.context.driver.kernel_destroy(kernel)
        self.program.drop()
