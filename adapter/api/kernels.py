"""Programs and kernels."""

from collections.abc import Sequence

from adapter.api.base import UrBase, entry
from adapter.api.handles import Buffer, Context, Kernel, Program
from adapter.api.types import UrError, UrResult
from l0sim import KernelCode, Pointer


class KernelCalls(UrBase):
    @entry("urProgramCreateWithIL")
    def program_create_with_il(self, context: Context, il: Sequence[KernelCode] | bytes) -> Program:
        """Return a program of Python kernels, or of SPIR-V, whose kernels only take time."""
        self._check(context, Context)
        if il is None:
            raise UrError(UrResult.INVALID_NULL_POINTER, "the IL is null")
        if not isinstance(il, bytes | list | tuple):
            raise TypeError("urProgramCreateWithIL wants a list of KernelCode, or SPIR-V bytes")
        if not il:
            raise UrError(UrResult.INVALID_SIZE, "the IL is empty")
        return self._hand_out(context.create_program(il))

    @entry("urProgramBuild")
    def program_build(self, context: Context, program: Program) -> None:
        self._check(context, Context)
        self._check(program, Program)
        program.build()

    @entry("urProgramRetain")
    def program_retain(self, program: Program) -> None:
        self._retain(program, Program)

    @entry("urProgramRelease")
    def program_release(self, program: Program) -> None:
        self._release(program, Program)

    @entry("urKernelCreate")
    def kernel_create(self, program: Program, name: str) -> Kernel:
        self._check(program, Program)
        if name is None:
            raise UrError(UrResult.INVALID_NULL_POINTER, "the kernel's name is null")
        return self._hand_out(program.create_kernel(name))

    @entry("urKernelRetain")
    def kernel_retain(self, kernel: Kernel) -> None:
        self._retain(kernel, Kernel)

    @entry("urKernelRelease")
    def kernel_release(self, kernel: Kernel) -> None:
        self._release(kernel, Kernel)

    @entry("urKernelSetArgValue")
    def kernel_set_arg_value(self, kernel: Kernel, index: int, value: object) -> None:
        self._check(kernel, Kernel)
        kernel.set_argument(index, value)

    @entry("urKernelSetArgPointer")
    def kernel_set_arg_pointer(self, kernel: Kernel, index: int, pointer: Pointer | None) -> None:
        self._check(kernel, Kernel)
        if pointer is not None:
            self._check_pointer(pointer)
        kernel.set_argument(index, pointer)

    @entry("urKernelSetArgMemObj")
    def kernel_set_arg_mem_obj(self, kernel: Kernel, index: int, buffer: Buffer | None) -> None:
        self._check(kernel, Kernel)
        if buffer is not None:
            self._check(buffer, Buffer)
        kernel.set_argument(index, buffer)
