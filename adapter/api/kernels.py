"""Programs, kernels and launches."""

from collections.abc import Sequence

from adapter.api.base import entry
from adapter.api.commands import Launch
from adapter.api.handles import Context, Event, Kernel, Program, Queue
from adapter.api.queues import OutEvent, QueueCalls
from adapter.api.types import UrError, UrResult
from l0sim import KernelCode, Pointer


class KernelCalls(QueueCalls):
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
            self._check_pointers(pointer)
        kernel.set_argument(index, pointer)

    @entry("urEnqueueKernelLaunch")
    def enqueue_kernel_launch(
        self,
        queue: Queue,
        kernel: Kernel,
        global_size: Sequence[int] = (1,),
        *,
        local_size: Sequence[int] | None = None,
        offset: Sequence[int] | None = None,
        wait: Sequence[Event] = (),
        event: bool = False,
    ) -> OutEvent:
        """Launch over one to three dimensions, with the arguments that the kernel has now."""
        self._check_enqueue(queue, wait)
        launch = self._launch(kernel, global_size, local_size, offset)
        return self._enqueue(queue, launch, wait, event)

    def _launch(
        self,
        kernel: Kernel,
        global_size: Sequence[int],
        local_size: Sequence[int] | None,
        offset: Sequence[int] | None,
    ) -> Launch:
        self._check(kernel, Kernel)
        if global_size is None:
            raise UrError(UrResult.INVALID_NULL_POINTER, "the global size is null")
        sizes = tuple(global_size)
        lengths = {len(given) for given in (sizes, local_size, offset) if given is not None}
        if not 1 <= len(sizes) <= 3 or len(lengths) > 1 or min(sizes) <= 0:
            reason = "the global size needs 1 to 3 positive extents, and the others as many"
            raise UrError(UrResult.INVALID_WORK_DIMENSION, reason)
        if local_size and any(
            n <= 0 or size % n for size, n in zip(sizes, local_size, strict=True)
        ):
            reason = f"the local size {tuple(local_size)} does not divide {sizes}"
            raise UrError(UrResult.INVALID_WORK_GROUP_SIZE, reason)
        return Launch(
            kernel,
            sizes,
            None if local_size is None else tuple(local_size),
            None if offset is None else tuple(offset),
        )
