"""Modules, kernels and their arguments."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from attrs import frozen

from l0sim.device.kernels import CompiledKernel, KernelCode
from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.device.objects import BuildLog, CommandList, Context, Event, Kernel, Module
from l0sim.device.topology import Device
from l0sim.machine import Machine
from l0sim.native import layouts
from l0sim.native.caller import Address, Caller
from l0sim.native.faces.declaration import answers, converts
from l0sim.native.faces.devices import SUB_GROUP_SIZES
from l0sim.native.spirv import read_kernels
from l0sim.spec.types import ZeError
from l0sim.ze.declaration import EVENTS, Descriptor
from l0sim.ze.parts.kernels import SPIRV_MAGIC
from l0sim.ze.parts.launches import COOPERATIVE_DESC

_NATIVE_FORMAT = 1
_NATIVE_MAGICS = (b"\x7fELF", b"!<arch>\n")
_ARGUMENTS_IF_UNKNOWN = 64


@frozen(eq=False)
class Boxed:
    """A Python value that crosses C as a handle: a kernel's argument, or a list of kernels."""

    value: Any


def _by_value(x_and_y: int, z: int) -> tuple[int, int, int]:
    return x_and_y & 0xFFFF_FFFF, x_and_y >> 32, z


class KernelFace:
    def __init__(self, machine: Machine, caller: Caller) -> None:
        self._ze = machine.ze
        self._profile = machine.profile
        self._caller = caller
        self._process = caller.process
        self._images: WeakKeyDictionary[Module, bytes] = WeakKeyDictionary()
        self._names: dict[str, int] = {}

    def box(self, value: object) -> bytes:
        return self._caller.handles.number_of(Boxed(value)).to_bytes(8, "little")

    def image_of(self, kernels: Sequence[KernelCode]) -> bytes:
        """Return an empty SPIR-V module, with a handle of the kernels in its header."""
        return SPIRV_MAGIC + (0x10000).to_bytes(4, "little") + self.box(kernels) + bytes(4)

    @converts("zeModuleCreate", "context device desc module_out log_out?")
    def module_create(
        self, context: Context, device: Device, desc: Address, module_out: Address, log_out: Address
    ) -> None:
        process, log = self._process, BuildLog()
        if log_out:
            self._caller.handle_out(log_out, log)
        fields = process.unpack(desc, layouts.MODULE_DESC)
        parts = [(fields.code, fields.size)]
        if program := process.find(desc, layouts.PROGRAM_DESC):
            codes = process.load(program.codes, "Q", program.modules)
            parts = [*zip(codes, process.load(program.sizes, "Q", len(codes)), strict=True)]
        images = [process.read(self._caller.required(code), size) for code, size in parts]
        try:
            kernels = [k for image in images for k in self._kernels_in(image, fields.format)]
        except ZeError as error:
            log.text = error.reason
            raise
        # Where no names can be read, the driver takes any name.
        module = self._ze.module_create(context, device, kernels or SPIRV_MAGIC)
        self._images[module] = b"".join(images[:1])
        self._caller.handle_out(module_out, module)

    @answers("zeModuleGetProperties")
    def module_get_properties(self, module: Module, properties: Address) -> None:
        self._process.fill(properties, layouts.MODULE)

    @answers("zeModuleGetNativeBinary", "module size binary?")
    def module_get_native_binary(self, module: Module, size: Address, binary: Address) -> None:
        self._caller.bytes_out(size, binary, self._images.get(module, b""))

    @answers("zeModuleGetKernelNames", "module count names?")
    def module_get_kernel_names(self, module: Module, count: Address, names: Address) -> None:
        strings = [self._c_string(name) for name in module.kernels or ()]
        self._caller.numbers_out(count, names, strings)

    @answers("zeModuleBuildLogGetString", "log size text?")
    def log_get_string(self, log: BuildLog, size: Address, text: Address) -> None:
        self._caller.bytes_out(size, text, log.text.encode() + b"\0")

    @answers("zeModuleBuildLogDestroy")
    def log_destroy(self, log: BuildLog) -> None:
        self._caller.handles.retire(log)

    @converts("zeKernelCreate")
    def kernel_create(self, module: Module, desc: Address) -> Kernel:
        name = self._caller.required(self._process.unpack(desc, layouts.KERNEL_DESC).name)
        kernel = self._ze.kernel_create(module, self._process.text(name))
        if module.kernels is None:
            kernel.code = CompiledKernel(kernel.code.name)
        return kernel

    @answers("zeKernelGetName", "kernel size name?")
    def kernel_get_name(self, kernel: Kernel, size: Address, name: Address) -> None:
        self._caller.bytes_out(size, name, kernel.code.name.encode() + b"\0")

    @answers("zeKernelGetProperties")
    def kernel_get_properties(self, kernel: Kernel, properties: Address) -> None:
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

    @converts("zeKernelSetArgumentValue", "kernel index:I size:Q value?")
    def kernel_set_argument(self, kernel: Kernel, index: int, size: int, value: Address) -> None:
        self._ze.kernel_set_argument_value(kernel, index, self._argument(value, size))

    @converts("zeKernelSuggestGroupSize", "kernel global_size:III x y z")
    def kernel_suggest_group_size(
        self, kernel: Kernel, global_size: Sequence[int], x: Address, y: Address, z: Address
    ) -> None:
        sizes = self._ze.kernel_suggest_group_size(kernel, global_size)
        for output, size in zip((x, y, z), sizes, strict=True):
            self._process.store(output, "I", size)

    @converts(
        "zeCommandListAppendLaunchKernelWithArguments",
        "target kernel groups_xy:Q groups_z:I size_xy:Q size_z:I values?",
        Descriptor(None, COOPERATIVE_DESC),
        EVENTS,
    )
    def launch_with_arguments(
        self,
        target: CommandList,
        kernel: Kernel,
        groups_xy: int,
        groups_z: int,
        size_xy: int,
        size_z: int,
        values: Address,
        signal: Event | None,
        wait: Sequence[Event],
        cooperative: bool = False,
    ) -> None:
        groups, size = _by_value(groups_xy, groups_z), _by_value(size_xy, size_z)
        code, arguments = kernel.code, []
        # The call gives no sizes, so a Python kernel gets 8 bytes of each argument.
        if values and not isinstance(code, CompiledKernel):
            declared = max((*code.reads, *code.writes), default=-1) + 1
            count = declared if code.argument_count is None else code.argument_count
            arguments = [self._argument(v, 8) for v in self._process.load(values, "Q", count)]
        self._ze.command_list_append_launch_kernel_with_arguments(
            target, kernel, groups, size, arguments, signal, wait, cooperative=cooperative
        )

    def _kernels_in(self, image: bytes, module_format: int) -> Sequence[KernelCode]:
        if boxed := self._unbox(image[8:16]):
            return list(boxed.value)
        if module_format == _NATIVE_FORMAT and image.startswith(_NATIVE_MAGICS):
            return ()
        return read_kernels(image)

    def _unbox(self, data: bytes) -> Boxed | None:
        thing = self._caller.handles.get(int.from_bytes(data, "little"))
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
        return self._caller.addresses.pointer_at(int.from_bytes(data, "little")) or data

    def _c_string(self, text: str) -> int:
        """Return the address of a copy that the program may read for as long as it runs."""
        if text not in self._names:
            data = text.encode() + b"\0"
            block = Allocation("a kernel's name", MemoryType.UNKNOWN, len(data))
            self._names[text] = self._caller.addresses.address_of(Pointer(block))
            self._process.write(self._names[text], data)
        return self._names[text]
