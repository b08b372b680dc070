"""Modules and kernels."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from attrs import frozen

from l0sim.device.kernels import KernelCode
from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.device.objects import Context, Kernel, Module
from l0sim.device.topology import Device
from l0sim.machine import Machine
from l0sim.native.calls.base import BuildLog, CallsBase, answers, passes, serves
from l0sim.native.calls.discovery import SUB_GROUP_SIZES
from l0sim.native.process import Process
from l0sim.native.spirv import CompiledKernel, read_kernels
from l0sim.spec import layouts
from l0sim.spec.types import ZeError
from l0sim.ze.driver import Driver
from l0sim.ze.kernels import SPIRV_MAGIC

_NATIVE_FORMAT = 1
_NATIVE_MAGICS = (b"\x7fELF", b"!<arch>\n")
_ARGUMENTS_IF_UNKNOWN = 64

passes("zeModuleDestroy", "module", Driver.module_destroy)
passes("zeKernelDestroy", "kernel", Driver.kernel_destroy)


@frozen(eq=False)
class Boxed:
    """A Python value that crosses C as a handle: a kernel's argument, or a list of kernels."""

    value: Any


class KernelCalls(CallsBase):
    def __init__(self, machine: Machine, process: Process) -> None:
        super().__init__(machine, process)
        self._images: WeakKeyDictionary[Module, bytes] = WeakKeyDictionary()
        self._names: dict[str, int] = {}

    def box(self, value: object) -> bytes:
        return self.handles.number_of(Boxed(value)).to_bytes(8, "little")

    def image_of(self, kernels: Sequence[KernelCode]) -> bytes:
        """Return an empty SPIR-V module, with a handle of the kernels in its header."""
        return SPIRV_MAGIC + (0x10000).to_bytes(4, "little") + self.box(kernels) + bytes(4)

    @serves("zeModuleCreate", "context device ptr ptr ptr?")
    def module_create(
        self, context: Context, device: Device, desc: int, module_out: int, log_out: int
    ) -> None:
        process, log = self._process, BuildLog()
        if log_out:
            process.store(log_out, "Q", self.handles.number_of(log))
        fields = process.unpack(desc, layouts.MODULE_DESC)
        parts = [(fields.code, fields.size)]
        if program := process.find(desc, layouts.PROGRAM_DESC):
            codes = process.load(program.codes, "Q", program.modules)
            parts = [*zip(codes, process.load(program.sizes, "Q", len(codes)), strict=True)]
        images = [process.read(self._required(code), size) for code, size in parts]
        try:
            kernels = [k for image in images for k in self._kernels_in(image, fields.format)]
        except ZeError as error:
            log.text = error.reason
            raise
        # Where no names can be read, the driver takes any name.
        module = self._ze.module_create(context, device, kernels or SPIRV_MAGIC)
        self._images[module] = b"".join(images[:1])
        process.store(module_out, "Q", self.handles.number_of(module))

    @answers("zeModuleDynamicLink", "[module] ptr?")
    def module_dynamic_link(self, modules: list[Module], log_out: int) -> None:
        if log_out:
            self._process.store(log_out, "Q", self.handles.number_of(BuildLog()))

    @answers("zeModuleGetProperties", "module ptr")
    def module_get_properties(self, module: Module, properties: int) -> None:
        self._process.fill(properties, layouts.MODULE)

    @answers("zeModuleGetNativeBinary", "module ptr ptr?")
    def module_get_native_binary(self, module: Module, size: int, binary: int) -> None:
        self._bytes_out(size, binary, self._images.get(module, b""))

    @answers("zeModuleGetKernelNames", "module ptr ptr?")
    def module_get_kernel_names(self, module: Module, count: int, names: int) -> None:
        self._numbers_out(count, names, [self._c_string(name) for name in module.kernels or ()])

    @answers("zeModuleBuildLogGetString", "log ptr ptr?")
    def log_get_string(self, log: BuildLog, size: int, text: int) -> None:
        self._bytes_out(size, text, log.text.encode() + b"\0")

    @answers("zeModuleBuildLogDestroy", "log")
    def log_destroy(self, log: BuildLog) -> None:
        self.handles.retire(log)

    @serves("zeKernelCreate", "module ptr >handle")
    def kernel_create(self, module: Module, desc: int) -> Kernel:
        name = self._required(self._process.unpack(desc, layouts.KERNEL_DESC).name)
        kernel = self._ze.kernel_create(module, self._process.text(name))
        if module.kernels is None:
            kernel.code = CompiledKernel(kernel.code.name)
        return kernel

    @answers("zeKernelGetName", "kernel ptr ptr?")
    def kernel_get_name(self, kernel: Kernel, size: int, name: int) -> None:
        self._bytes_out(size, name, kernel.code.name.encode() + b"\0")

    @answers("zeKernelGetProperties", "kernel ptr")
    def kernel_get_properties(self, kernel: Kernel, properties: int) -> None:
        process, count = self._process, kernel.code.argument_count
        narrow, wide = SUB_GROUP_SIZES
        process.fill(
            properties,
            layouts.KERNEL,
            arguments=_ARGUMENTS_IF_UNKNOWN if count is None else count,
            max_sub_group_size=wide,
            max_sub_groups=self._profile.max_group_size // narrow,
        )
        process.fill_linked(properties, layouts.PREFERRED_GROUP_SIZE, multiple=wide)
        process.fill_linked(properties, layouts.MAX_GROUP_SIZE, size=self._profile.max_group_size)

    @answers("zeKernelSetIndirectAccess", "kernel -")
    @answers("zeKernelSetCacheConfig", "kernel -")
    def kernel_hint(self, kernel: Kernel) -> None:
        """Neither residency nor caches are modelled."""

    @serves("zeKernelSetArgumentValue", "kernel u32 u64 ptr?")
    def kernel_set_argument(self, kernel: Kernel, index: int, size: int, value: int) -> None:
        self._ze.kernel_set_argument_value(kernel, index, self._argument(value, size))

    @serves("zeKernelSetGroupSize", "kernel u32 u32 u32")
    def kernel_set_group_size(self, kernel: Kernel, *size: int) -> None:
        self._ze.kernel_set_group_size(kernel, size)

    @serves("zeKernelSetGlobalOffsetExp", "kernel u32 u32 u32")
    def kernel_set_global_offset(self, kernel: Kernel, *offset: int) -> None:
        self._ze.kernel_set_global_offset_exp(kernel, offset)

    @serves("zeKernelSuggestGroupSize", "kernel u32 u32 u32 ptr ptr ptr")
    def kernel_suggest_group_size(self, kernel: Kernel, *arguments: int) -> None:
        sizes = self._ze.kernel_suggest_group_size(kernel, arguments[:3])
        for output, size in zip(arguments[3:], sizes, strict=True):
            self._process.store(output, "I", size)

    def _kernels_in(self, image: bytes, module_format: int) -> Sequence[KernelCode]:
        if boxed := self._unbox(image[8:16]):
            return list(boxed.value)
        if module_format == _NATIVE_FORMAT and image.startswith(_NATIVE_MAGICS):
            return ()
        return read_kernels(image)

    def _unbox(self, data: bytes) -> Boxed | None:
        thing = self.handles.get(int.from_bytes(data, "little"))
        return thing if isinstance(thing, Boxed) else None

    def _argument(self, address: int, size: int) -> object:
        """Return a pointer or a boxed value if the bytes are one, and else the bytes."""
        if not address:
            return None
        data = self._process.read(address, size)
        if size != 8:
            return data
        if boxed := self._unbox(data):
            return boxed.value
        return self.addresses.pointer_at(int.from_bytes(data, "little")) or data

    def _c_string(self, text: str) -> int:
        """Return the address of a copy that the program may read for as long as it runs."""
        if text not in self._names:
            data = text.encode() + b"\0"
            block = Allocation("a kernel's name", MemoryType.UNKNOWN, len(data))
            self._names[text] = self.addresses.address_of(Pointer(block))
            self._process.write(self._names[text], data)
        return self._names[text]
