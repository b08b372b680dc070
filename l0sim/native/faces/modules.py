"""Modules, their code and their variables."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from l0sim.compiled.mishaps import FUNCTION_POINTER
from l0sim.compiled.programs import CompiledModule, Program
from l0sim.compiled.spirv import SPIRV_MAGIC, Image, read_images, require_module_size
from l0sim.device.kernels import KernelCode
from l0sim.device.memory import Allocation, MemoryType, Pointer
from l0sim.device.objects import BuildLog, Context, Module
from l0sim.device.topology import Device
from l0sim.machine import Machine
from l0sim.native import layouts
from l0sim.native.caller import Address, Caller
from l0sim.native.faces.declaration import answers, converts
from l0sim.native.onemkl import is_in_an_fft, is_onemkl
from l0sim.spec.types import ZeError, ZeResult

_NATIVE_FORMAT = 1
_NATIVE_MAGICS = (b"\x7fELF", b"!<arch>\n")
_HAS_IMPORTS = 1


class ModuleFace:
    def __init__(self, machine: Machine, caller: Caller) -> None:
        self._ze = machine.ze
        self._host = machine.host
        self._launcher = machine.launcher
        self._caller = caller
        self._process = caller.process
        self._python_images: WeakKeyDictionary[Module, bytes] = WeakKeyDictionary()
        self._names: dict[str, int] = {}

    def image_of(self, kernels: Sequence[KernelCode]) -> bytes:
        """Return an empty SPIR-V module, with a handle of the kernels in its header."""
        version = (0x10000).to_bytes(4, "little")
        return SPIRV_MAGIC + version + self._caller.box(kernels) + bytes(4)

    @converts("zeModuleCreate", "context device desc module_out log_out?")
    def module_create(
        self, context: Context, device: Device, desc: Address, module_out: Address, log_out: Address
    ) -> None:
        log = BuildLog()
        if log_out:
            self._caller.handle_out(log_out, log)
        try:
            code, image = self._code_at(desc)
            module = self._ze.module_create(context, device, code)
        except ZeError as error:
            log.text = error.reason
            raise
        if not isinstance(module, CompiledModule):
            self._python_images[module] = image
        self._caller.handle_out(module_out, module)

    @answers("zeModuleGetProperties")
    def module_get_properties(self, module: Module, properties: Address) -> None:
        imports = isinstance(module, CompiledModule) and module.program.needs_a_library
        self._process.fill(properties, layouts.MODULE, flags=_HAS_IMPORTS * imports)

    @answers("zeModuleGetNativeBinary", "module size binary?")
    def module_get_native_binary(self, module: Module, size: Address, binary: Address) -> None:
        if isinstance(module, CompiledModule):
            self._caller.bytes_out(size, binary, module.program.binary)
        else:
            self._caller.bytes_out(size, binary, self._python_images.get(module, b""))

    @answers("zeModuleGetKernelNames", "module count names?")
    def module_get_kernel_names(self, module: Module, count: Address, names: Address) -> None:
        strings = [self._c_string(name) for name in module.kernels or ()]
        self._caller.numbers_out(count, names, strings)

    @converts("zeModuleGetGlobalPointer", "module name size? address?")
    def module_get_global_pointer(
        self, module: Module, name: Address, size: Address, address: Address
    ) -> None:
        pointer, size_bytes = self._ze.module_get_global_pointer(module, self._process.text(name))
        answers = (size, size_bytes), (address, self._caller.addresses.address_of(pointer))
        for output, value in answers:
            if output:
                self._process.store(output, "Q", value)

    @answers("zeModuleGetFunctionPointer", "module name >Q")
    def module_get_function_pointer(self, module: Module, name: Address) -> int:
        """Return an address that stands for the function. No kernel can call through it."""
        text = self._process.text(name)
        program = module.program if isinstance(module, CompiledModule) else Program()
        if text in (module.kernels or ()) or text.encode() in program.exports:
            return self._c_string(f"{module}: {text}", FUNCTION_POINTER)
        is_library = "-library-compilation" in program.build_flags
        result = ZeResult.INVALID_FUNCTION_NAME if is_library else ZeResult.UNSUPPORTED_FEATURE
        raise ZeError(result, f"{module} has no function {text!r}")

    @answers("zeModuleBuildLogGetString", "log size text?")
    def log_get_string(self, log: BuildLog, size: Address, text: Address) -> None:
        self._caller.bytes_out(size, text, log.text.encode() + b"\0")

    @answers("zeModuleBuildLogDestroy")
    def log_destroy(self, log: BuildLog) -> None:
        self._caller.handles.retire(log)

    def _code_at(self, desc: int) -> tuple[Program | list[KernelCode] | bytes, bytes]:
        """Return what a descriptor gives, and the bytes of its first part."""
        process = self._process
        fields = process.unpack(desc, layouts.MODULE_DESC)
        parts = [(fields.code, fields.size, fields.options, fields.constants)]
        if several := process.find(desc, layouts.PROGRAM_DESC):
            count, arrays = several.modules, (several.codes, several.sizes, *several[3:])
            columns = [
                process.load(array, "Q", count) if array else [0] * count for array in arrays
            ]
            parts = [*zip(*columns, strict=True)] or [(0, 0, 0, 0)]
        require_module_size(sum(size for _, size, _, _ in parts))
        codes = [process.read(self._caller.required(code), size) for code, size, _, _ in parts]
        if boxes := [box for code in codes if (box := self._caller.unbox(code[8:16]))]:
            return [kernel for box in boxes for kernel in box.value], codes[0]
        if codes == [SPIRV_MAGIC]:  # It stands for the code that a log lacks.
            return SPIRV_MAGIC, SPIRV_MAGIC
        if fields.format == _NATIVE_FORMAT and any(c.startswith(_NATIVE_MAGICS) for c in codes):
            if is_onemkl(thread := self._host.current_thread):
                if is_in_an_fft(thread):
                    reason = "oneMKL has only native code for its size and precision"
                    self._launcher.report_refusal("the kernel of an FFT", reason)
                raise ZeError(ZeResult.INVALID_NATIVE_BINARY, "l0sim runs no native code")
            return Program(native=codes[0]), codes[0]
        images = []
        for code, (*_, constants) in zip(codes, parts, strict=True):
            for image in read_images(code):
                self._specialize(image, constants)
                images.append(image)
        flags = " ".join(process.text(options) for _, _, options, _ in parts if options)
        return Program(images, flags), codes[0]

    def _specialize(self, image: Image, constants: int) -> None:
        process = self._process
        if constants and (given := process.unpack(constants, layouts.CONSTANTS)).number:
            ids = process.load(given.ids, "I", given.number)
            at = dict(zip(ids, process.load(given.values, "Q", given.number), strict=True))
            image.specialize(lambda key, size: process.read(at[key], size) if key in at else None)

    def _c_string(self, text: str, name: str = "a kernel's name") -> int:
        """Return the address of a copy that the program may read for as long as it runs."""
        if text not in self._names:
            data = text.encode() + b"\0"
            block = Allocation(name, MemoryType.UNKNOWN, len(data))
            self._names[text] = self._caller.addresses.address_of(Pointer(block))
            self._process.write(self._names[text], data)
        return self._names[text]
