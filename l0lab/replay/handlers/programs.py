"""Programs, kernels and launches. A log holds no code, so its kernels only take time."""

from l0lab.replay.call import LoggedCall
from l0lab.replay.handlers.table import enqueue, replays
from l0lab.replay.objects import Objects
from l0sim import SPIRV_MAGIC


@replays("urProgramCreateWithIL", "urProgramCreateWithBinary")
def _program_create(objects: Objects, call: LoggedCall) -> None:
    program = objects.ur.program_create_with_il(objects.context(call), SPIRV_MAGIC)
    objects.bind("program", call, call["phProgram"], program)


@replays("urProgramCreateWithNativeHandle", "urProgramLink", "urProgramLinkExp")
def _built_program(objects: Objects, call: LoggedCall) -> None:
    context = objects.context(call)
    program = objects.ur.program_create_with_il(context, SPIRV_MAGIC)
    objects.ur.program_build(context, program)
    objects.bind("program", call, call["phProgram"], program)


@replays("urProgramBuild", "urProgramBuildExp")
def _program_build(objects: Objects, call: LoggedCall) -> None:
    program = objects.find("program", call["hProgram"])
    objects.ur.program_build(program and program.context, program)


@replays("urKernelCreate", "urKernelCreateWithNativeHandle")
def _kernel_create(objects: Objects, call: LoggedCall) -> None:
    ur, program = objects.ur, objects.find("program", call["hProgram"])
    name = call.get("pKernelName")
    if program is not None and call.succeeded:
        # One made from a native binary needs no build of its own.
        ur.program_build(program.context, program)
    kernel = ur.kernel_create(program, name.text.partition("(")[2][:-1] if name else "native")
    objects.bind("kernel", call, call["phKernel"], kernel)


@replays("urKernelSetArgValue", "urKernelSetArgLocal", "urKernelSetArgSampler")
def _set_arg_value(objects: Objects, call: LoggedCall) -> None:
    objects.ur.kernel_set_arg_value(objects.kernel(call), call["argIndex"].number, None)


@replays("urKernelSetArgPointer")
def _set_arg_pointer(objects: Objects, call: LoggedCall) -> None:
    pointer = objects.pointer(call["pArgValue"])
    objects.ur.kernel_set_arg_pointer(objects.kernel(call), call["argIndex"].number, pointer)


@replays("urEnqueueKernelLaunch", "urEnqueueKernelLaunchWithArgsExp")
def _launch(objects: Objects, call: LoggedCall) -> None:
    # The log gives only the first extent of each size, so the launch has one dimension.
    global_size, local_size, offset = (
        [item.number for item in call[name].items[:1]] or None
        for name in ("pGlobalWorkSize", "pLocalWorkSize", "pGlobalWorkOffset")
    )
    launch, kernel = objects.ur.enqueue_kernel_launch, objects.kernel(call)
    enqueue(objects, call, launch, kernel, global_size, local_size=local_size, offset=offset)
