"""Modules and kernels."""

import math
from collections.abc import Sequence

from l0sim.device.kernels import KernelCode
from l0sim.device.objects import Context, Kernel, Module
from l0sim.device.topology import Device
from l0sim.spec.types import ZeError, ZeResult
from l0sim.ze.base import DriverBase, entry

SPIRV_MAGIC = (0x07230203).to_bytes(4, "little")
_MAX_ARGUMENTS = 4096


class KernelCalls(DriverBase):
    @entry("zeModuleCreate")
    def module_create(
        self, context: Context, device: Device, code: Sequence[KernelCode] | bytes
    ) -> Module:
        """Return a module of Python kernels, or of SPIR-V, whose kernels only take time."""
        if not isinstance(code, bytes):
            return self._create(Module({kernel.name: kernel for kernel in code}), context)
        if not code.startswith(SPIRV_MAGIC):
            raise ZeError(ZeResult.INVALID_NATIVE_BINARY, "the module is not SPIR-V")
        return self._create(Module(None), context)

    @entry("zeModuleDestroy")
    def module_destroy(self, module: Module) -> None:
        self._destroy(module)

    @entry("zeKernelCreate")
    def kernel_create(self, module: Module, name: str) -> Kernel:
        if module.kernels is None:
            return self._create(Kernel(KernelCode(name)), module.context)
        if name not in module.kernels:
            reason = f"{module} has no kernel {name!r}, only {', '.join(module.kernels)}"
            raise ZeError(ZeResult.INVALID_KERNEL_NAME, reason)
        return self._create(Kernel(module.kernels[name]), module.context)

    @entry("zeKernelDestroy")
    def kernel_destroy(self, kernel: Kernel) -> None:
        self._destroy(kernel)

    @entry("zeKernelSetArgumentValue")
    def kernel_set_argument_value(self, kernel: Kernel, index: int, value: object) -> None:
        self._set_argument(kernel, index, value)

    @entry("zeKernelSuggestGroupSize")
    def kernel_suggest_group_size(
        self, kernel: Kernel, global_size: Sequence[int]
    ) -> tuple[int, ...]:
        """Return a group size that divides `global_size` and fits the device."""
        room = self._profile.max_group_size
        sizes = []
        for extent in global_size:
            sizes.append(math.gcd(extent, room))
            room //= sizes[-1]
        return tuple(sizes)

    @entry("zeKernelSetGroupSize")
    def kernel_set_group_size(self, kernel: Kernel, size: Sequence[int]) -> None:
        self._set_group_size(kernel, size)

    @entry("zeKernelSetGlobalOffsetExp")
    def kernel_set_global_offset_exp(self, kernel: Kernel, offset: Sequence[int]) -> None:
        """Costs its call. A kernel's body stands for the whole range, so it gets no offset."""

    def _set_argument(self, kernel: Kernel, index: int, value: object) -> None:
        count = kernel.code.argument_count
        if not 0 <= index < (_MAX_ARGUMENTS if count is None else count):
            reason = f"kernel {kernel.code.name!r} has no argument {index}"
            raise ZeError(ZeResult.INVALID_KERNEL_ARGUMENT_INDEX, reason)
        kernel.arguments[index] = value

    def _set_group_size(self, kernel: Kernel, size: Sequence[int]) -> None:
        items = math.prod(size)
        if min(size) <= 0 or items > self._profile.max_group_size:
            reason = f"a group holds 1 to {self._profile.max_group_size} items, not {tuple(size)}"
            raise ZeError(ZeResult.INVALID_GROUP_SIZE_DIMENSION, reason)
        kernel.group_items = items
