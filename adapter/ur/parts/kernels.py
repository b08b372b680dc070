"""Programs and kernels."""

from collections.abc import Sequence

from adapter.api.handles import Buffer, Context, Kernel, Program
from adapter.api.types import UrError, UrResult
from adapter.contract.records import Role
from adapter.ur.arguments import null
from adapter.ur.declaration import UrFunction
from l0sim import KernelCode, Pointer


class Kernels:
    @UrFunction("urProgramCreateWithIL")
    def program_create_with_il(self, context: Context, il: Sequence[KernelCode] | bytes) -> Program:
        """Return a program of Python kernels, or of SPIR-V."""
        if il is None:
            raise null("the IL")
        if not isinstance(il, bytes | list | tuple):
            raise TypeError("urProgramCreateWithIL wants a list of KernelCode, or SPIR-V bytes")
        if not il:
            raise UrError(UrResult.INVALID_SIZE, "the IL is empty")
        return context.create_program(il)

    @UrFunction("urProgramBuild")
    def program_build(self, context: Context, program: Program) -> None:
        """Build the program, so that its kernels can be made."""
        program.build()

    @UrFunction("urProgramRetain", Role.RETAIN)
    def program_retain(self, program: Program) -> None:
        """Take another reference to the program."""
        program.retain()

    @UrFunction("urProgramRelease", Role.RELEASE)
    def program_release(self, program: Program) -> None:
        """Give back a reference to the program."""
        program.release()

    @UrFunction("urKernelCreate")
    def kernel_create(self, program: Program, name: str) -> Kernel:
        """Return the kernel of that name in a program that is built."""
        if name is None:
            raise null("the kernel's name")
        return program.create_kernel(name)

    @UrFunction("urKernelRetain", Role.RETAIN)
    def kernel_retain(self, kernel: Kernel) -> None:
        """Take another reference to the kernel."""
        kernel.retain()

    @UrFunction("urKernelRelease", Role.RELEASE)
    def kernel_release(self, kernel: Kernel) -> None:
        """Give back a reference to the kernel."""
        kernel.release()

    @UrFunction("urKernelSetArgValue", logged={"index": "argIndex"})
    def kernel_set_arg_value(self, kernel: Kernel, index: int, value: object) -> None:
        """Set an argument that is passed by value, for later launches."""
        kernel.set_argument(index, value)

    @UrFunction("urKernelSetArgPointer", logged={"index": "argIndex", "pointer": "pArgValue"})
    def kernel_set_arg_pointer(self, kernel: Kernel, index: int, pointer: Pointer | None) -> None:
        """Set an argument that is a pointer, or null."""
        kernel.set_argument(index, pointer)

    @UrFunction("urKernelSetArgMemObj", logged={"index": "argIndex", "buffer": "hArgValue"})
    def kernel_set_arg_mem_obj(self, kernel: Kernel, index: int, buffer: Buffer | None) -> None:
        """Set an argument that is a buffer, or null."""
        kernel.set_argument(index, buffer)
