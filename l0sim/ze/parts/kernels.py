"""Modules and kernels."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

from attrs import define

from l0sim.checks.arguments import ArgumentCheck
from l0sim.compiled.launcher import Launcher
from l0sim.compiled.programs import CompiledKernel, CompiledModule, Program
from l0sim.compiled.refusals import bad_assembly, unresolved_functions
from l0sim.compiled.spirv import read_images
from l0sim.device.kernels import KernelCode
from l0sim.device.memory import Pointer
from l0sim.device.objects import (
    BuildLog,
    Context,
    Kernel,
    Module,
)
from l0sim.device.registry import Registry
from l0sim.device.topology import Device
from l0sim.spec.structures import Layout
from l0sim.spec.types import (
    SchedulingHint,
    ZeError,
    ZeResult,
)
from l0sim.ze.declaration import (
    BY_HAND,
    acts,
    creates,
    destroys,
    queries,
)

_MAX_ARGUMENTS = 4096
_SHOWS_VARIABLES = "-ze-take-global-address"


@define(eq=False)
class Kernels:
    _registry: Registry
    _launcher: Launcher
    _check: ArgumentCheck

    @creates("zeModuleCreate", BY_HAND)
    def module_create(
        self, context: Context, device: Device, code: Sequence[KernelCode] | bytes | Program
    ) -> Module:
        """Return a module of Python kernels, or of SPIR-V, which is built at its first launch."""
        self._check.not_null(device)
        if isinstance(code, bytes):
            code = Program([*read_images(code)])
            if code.is_empty:
                return self._registry.add(Module(None, device), context)
        if isinstance(code, Program):
            if word := bad_assembly(code):
                raise ZeError(ZeResult.MODULE_BUILD_FAILURE, f"{word!r} is no instruction of vISA")
            kernels = None if code.native or code.is_empty else code.kernels()
            return self._registry.add(CompiledModule(kernels, device, code), context)
        return self._registry.add(Module({kernel.name: kernel for kernel in code}, device), context)

    @destroys("zeModuleDestroy")
    def module_destroy(self, module: Module) -> None:
        """Destroy a module. Its kernels go on working."""
        self._registry.remove(module)

    @acts("zeModuleDynamicLink", "modules >?", c_only=True)
    def module_dynamic_link(self, modules: Sequence[Module]) -> BuildLog:
        """Give each module what it imports of the others."""
        programs = [module.program for module in modules if isinstance(module, CompiledModule)]
        for program in programs:
            program.link(programs)
        if missing := [name for each in programs for name in unresolved_functions(each)]:
            log = BuildLog("".join(f"Unresolved Symbol <{name}>\n" for name in missing))
            raise ZeError(ZeResult.MODULE_LINK_FAILURE, f"no module has {missing[0]}", log)
        return BuildLog()

    @acts("zeModuleGetGlobalPointer", BY_HAND)
    def module_get_global_pointer(self, module: Module, name: str) -> tuple[Pointer, int]:
        """Return a variable of a SPIR-V module as device memory, and its size."""
        variable = isinstance(module, CompiledModule) and module.program.variable(name.encode())
        if not variable or not 0 < variable.size <= module.device.profile.tile_memory_bytes:
            # The driver tells a wrong name only of a module that was built to show its variables.
            is_silent = isinstance(module, CompiledModule) and not (
                variable or _SHOWS_VARIABLES in module.program.build_flags
            )
            result = ZeResult.UNSUPPORTED_FEATURE if is_silent else ZeResult.INVALID_GLOBAL_NAME
            raise ZeError(result, f"{module} has no variable {name!r}")
        assert isinstance(module, CompiledModule)
        return self._launcher.pointer_to(module, variable), variable.size

    @creates("zeKernelCreate", BY_HAND)
    def kernel_create(self, module: Module, name: str) -> Kernel:
        """Return the module's kernel of that name, with no arguments set."""
        if module.kernels is None:
            code = KernelCode(name)
            if isinstance(module, CompiledModule):
                code = CompiledKernel(name, program=module.program)
            return self._registry.add(Kernel(code, module.device), module.context)
        if name not in module.kernels:
            reason = f"{module} has no kernel {name!r}, only {', '.join(module.kernels)}"
            raise ZeError(ZeResult.INVALID_KERNEL_NAME, reason)
        return self._registry.add(Kernel(module.kernels[name], module.device), module.context)

    @destroys("zeKernelDestroy")
    def kernel_destroy(self, kernel: Kernel) -> None:
        """Destroy a kernel, which must outlive the regular lists that launch it."""
        self._registry.remove(kernel)

    @acts("zeKernelSetArgumentValue", BY_HAND)
    def kernel_set_argument_value(self, kernel: Kernel, index: int, value: object) -> None:
        """Set an argument for later launches: a `Pointer`, or any value for the body."""
        count = kernel.code.argument_count
        if not 0 <= index < (_MAX_ARGUMENTS if count is None else count):
            reason = f"kernel {kernel.code.name!r} has no argument {index}"
            raise ZeError(ZeResult.INVALID_KERNEL_ARGUMENT_INDEX, reason)
        kernel.arguments[index] = value

    @acts("zeKernelSuggestGroupSize", BY_HAND)
    def kernel_suggest_group_size(
        self, kernel: Kernel, global_size: Sequence[int]
    ) -> tuple[int, ...]:
        """Return a group size that divides `global_size` and fits the device."""
        if required := _required_group_size(kernel):
            return required[: len(global_size)]
        return _fullest_group(tuple(global_size), kernel.device.profile.max_group_size)

    @acts("zeKernelSetGroupSize", "kernel size:III")
    def kernel_set_group_size(self, kernel: Kernel, size: Sequence[int]) -> None:
        """Set the work-items of a group in each dimension, for later launches."""
        items = math.prod(size)
        limit = kernel.device.profile.max_group_size
        if min(size) <= 0 or items > limit:
            reason = f"a group holds 1 to {limit} items, not {tuple(size)}"
            raise ZeError(ZeResult.INVALID_GROUP_SIZE_DIMENSION, reason)
        if (required := _required_group_size(kernel)) and required != (*size, 1, 1)[:3]:
            reason = f"kernel {kernel.code.name!r} needs groups of {required}, not {tuple(size)}"
            raise ZeError(ZeResult.INVALID_GROUP_SIZE_DIMENSION, reason)
        kernel.group_size = tuple(size)

    @acts("zeKernelSetGlobalOffsetExp", "kernel offset:III")
    def kernel_set_global_offset_exp(self, kernel: Kernel, offset: Sequence[int]) -> None:
        """Set it for later launches. A Python kernel stands for the whole range, and gets none."""
        kernel.offset = tuple(offset)

    @acts("zeKernelSuggestMaxCooperativeGroupCount", "kernel >I")
    def kernel_suggest_max_cooperative_group_count(self, kernel: Kernel) -> int:
        """Return how many groups of the kernel's current size can run all at once."""
        launch = kernel.device.profile.launch
        require_granted(launch.cooperative, "cooperative launch", "cooperative")
        threads_per_group = -(-kernel.group_items // launch.simd_width)
        # With several compute engines, the driver gives each launch only a part of the tile.
        parts = {1: 1, 2: 4}.get(kernel.device.profile.engines.compute, 8)
        return max(launch.cooperative_threads // threads_per_group // parts, 1)

    @acts("zeKernelSchedulingHintExp", "kernel", Layout(0x20004, "flags:I"))
    def kernel_scheduling_hint_exp(self, kernel: Kernel, flags: int) -> None:
        """Take `SchedulingHint` bits. Hardware threads are not modelled, so they change nothing."""
        self._check.flags(flags, SchedulingHint)

    @acts("zeKernelSetIndirectAccess", "kernel flags:I", c_only=True)
    def kernel_set_indirect_access(self, kernel: Kernel, flags: int) -> None:
        """All memory is always resident, so they are only kept."""
        kernel.indirect_access |= flags

    @queries("zeKernelGetIndirectAccess", "kernel >I", c_only=True)
    def kernel_get_indirect_access(self, kernel: Kernel) -> int:
        """Return the flags that were set."""
        return kernel.indirect_access

    @acts("zeKernelSetCacheConfig", "kernel -", c_only=True)
    def kernel_set_hint(self, kernel: Kernel) -> None:
        """Caches are not modelled."""


def _required_group_size(kernel: Kernel) -> tuple[int, ...] | None:
    code = kernel.code
    return code.entry.group_size if isinstance(code, CompiledKernel) and code.entry else None


@lru_cache(maxsize=1024)
def _fullest_group(extents: Sequence[int], most_items: int) -> tuple[int, ...]:
    """Small groups make a CPU slow, so powers of two win only if they hold as many items."""

    def group(divisor_of: Callable[[int, int], int]) -> tuple[int, ...]:
        sizes: list[int] = []
        for extent in extents:
            sizes.append(divisor_of(extent, most_items // math.prod(sizes)))
        return tuple(sizes)

    return max(group(math.gcd), group(_largest_divisor), key=math.prod)


def _largest_divisor(extent: int, most: int) -> int:
    return next(size for size in range(most, 0, -1) if not extent % size)


def require_granted(granted: int, feature: str, key: str) -> None:
    if not granted:
        reason = f"the device has no {feature}; a profile grants that with launch.{key}"
        raise ZeError(ZeResult.UNSUPPORTED_FEATURE, reason)
