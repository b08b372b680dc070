"""Kernels and their arguments."""

from collections.abc import Sequence

from l0sim.compiled.programs import MAX_ARGUMENT_BYTES, CompiledKernel
from l0sim.compiled.spirv import EntryPoint, Parameter, Passing
from l0sim.compiled.styles import SUB_GROUP_SIZE
from l0sim.device.objects import CommandList, Event, Kernel, Module
from l0sim.machine import Machine
from l0sim.native import layouts
from l0sim.native.caller import Address, Caller
from l0sim.native.faces.declaration import answers, converts
from l0sim.ze.declaration import EVENTS, Descriptor
from l0sim.ze.parts.launches import COOPERATIVE_DESC, GROUPS

_ARGUMENTS_IF_UNKNOWN = 64
_ANY = Parameter(Passing.POINTER)
"""What a Python kernel's parameter is taken for."""


def _entry_of(kernel: Kernel) -> EntryPoint:
    """One that is not compiled asks for nothing."""
    code = kernel.code
    return (code.entry if isinstance(code, CompiledKernel) else None) or EntryPoint(b"", 0)


def _by_value(x_and_y: int, z: int) -> tuple[int, int, int]:
    return x_and_y & 0xFFFF_FFFF, x_and_y >> 32, z


class KernelFace:
    def __init__(self, machine: Machine, caller: Caller) -> None:
        self._ze = machine.ze
        self._caller = caller
        self._process = caller.process

    @converts("zeKernelCreate")
    def kernel_create(self, module: Module, desc: Address) -> Kernel:
        name = self._caller.required(self._process.unpack(desc, layouts.KERNEL_DESC).name)
        return self._ze.kernel_create(module, self._process.text(name))

    @answers("zeKernelGetName", "kernel size name?")
    def kernel_get_name(self, kernel: Kernel, size: Address, name: Address) -> None:
        self._caller.bytes_out(size, name, kernel.code.name.encode() + b"\0")

    @answers("zeKernelGetSourceAttributes", "kernel size text?")
    def kernel_get_source_attributes(self, kernel: Kernel, size: Address, text: Address) -> None:
        entry = _entry_of(kernel)
        given = {
            "reqd_work_group_size": entry.group_size,
            "work_group_size_hint": entry.group_size_hint,
            "intel_reqd_sub_group_size": entry.sub_group_size and [entry.sub_group_size],
        }
        words = (f"{name}({','.join(map(str, sizes))})" for name, sizes in given.items() if sizes)
        data, room = " ".join(words).encode() + b"\0", self._process.load(size, "I")[0]
        if text and room and (buffer := self._process.load(text)[0]):
            self._process.write(buffer, data[:room])
        self._process.store(size, "I", len(data))

    @answers("zeKernelGetProperties")
    def kernel_get_properties(self, kernel: Kernel, properties: Address) -> None:
        process, count = self._process, kernel.code.argument_count
        entry = _entry_of(kernel)
        usual = SUB_GROUP_SIZE if entry.name else kernel.device.profile.launch.simd_width
        width = entry.sub_group_size or usual
        process.fill(
            properties,
            layouts.KERNEL,
            arguments=_ARGUMENTS_IF_UNKNOWN if count is None else count,
            **dict(zip(("size_x", "size_y", "size_z"), entry.group_size or (), strict=False)),
            sub_group_size=entry.sub_group_size,
            max_sub_group_size=width,
            max_sub_groups=kernel.device.profile.max_group_size // width,
        )
        process.fill_linked(properties, layouts.PREFERRED_GROUP_SIZE, multiple=width)
        process.fill_linked(
            properties, layouts.MAX_GROUP_SIZE, size=kernel.device.profile.max_group_size
        )

    @converts("zeKernelSetArgumentValue", "kernel index:I size:Q value?")
    def kernel_set_argument(self, kernel: Kernel, index: int, size: int, value: Address) -> None:
        argument = argument_at(self._caller, parameter_of(kernel, index), value, size)
        self._ze.kernel_set_argument_value(kernel, index, argument)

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
        code, parameters = kernel.code, _entry_of(kernel).parameters
        # The call gives no sizes, so a Python kernel gets 8 bytes of each argument.
        if values and not isinstance(code, CompiledKernel):
            declared = max((*code.reads, *code.writes), default=-1) + 1
            parameters = [_ANY] * (declared if code.argument_count is None else code.argument_count)
        count = len(parameters)
        given = self._process.load(self._caller.required(values), "Q", count) if count else ()
        arguments = [
            argument_at(self._caller, p, at, p.size)
            for p, at in zip(parameters, given, strict=True)
        ]
        self._ze.command_list_append_launch_kernel_with_arguments(
            target, kernel, groups, size, arguments, signal, wait, cooperative=cooperative
        )

    @converts(
        "zeCommandListAppendLaunchMultipleKernelsIndirect", "target kernels count groups", EVENTS
    )
    def launch_several(
        self,
        target: CommandList,
        kernels: Sequence[Kernel],
        count: Address,
        groups: Address,
        signal: Event | None,
        wait: Sequence[Event],
    ) -> None:
        places = (
            self._caller.pointer(count, 4),
            self._caller.pointer(groups, GROUPS.size * len(kernels)),
        )
        self._ze.command_list_append_launch_multiple_kernels_indirect(
            target, kernels, *places, signal, wait
        )


def parameter_of(kernel: Kernel, index: int) -> Parameter:
    return next(iter(_entry_of(kernel).parameters[index : index + 1]), _ANY)


def argument_at(caller: Caller, parameter: Parameter, address: int, size: int) -> object:
    """Return a boxed value, a pointer or a size of local memory, and else the bytes."""
    if not address:
        return size if parameter.passing is Passing.LOCAL else None
    data = caller.process.read(address, min(size, MAX_ARGUMENT_BYTES))
    if size == 8 and (boxed := caller.unbox(data)):
        return boxed.value
    number = int.from_bytes(data[:8], "little")
    if parameter.passing is Passing.LOCAL:
        return number
    is_pointer = size == 8 and parameter.passing is Passing.POINTER
    return (is_pointer and caller.addresses.pointer_at(number)) or data
