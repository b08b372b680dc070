"""Programs, kernels and launches. A log holds no code, so its kernels only take time."""

import re

from adapter import LaunchProperty
from adapter.api.types import LaunchProperties
from l0lab.replay.call import LoggedCall, Value
from l0lab.replay.handlers.ordinary import make_call
from l0lab.replay.objects import Objects, Unknown
from l0sim import SPIRV_MAGIC

_UPDATE = "ur_exp_command_buffer_update_kernel_launch_desc_t"
_PROPERTIES = LaunchProperty.__members__
_MARKS = {
    "FLAG_OPPORTUNISTIC": LaunchProperty.OPPORTUNISTIC_QUEUE_SERIALIZE,
    "clusterDim": LaunchProperty.CLUSTER_DIMENSION,
    "workgroup_mem_size": LaunchProperty.WORK_GROUP_MEMORY,
    "FLAG_COOPERATIVE": LaunchProperty.COOPERATIVE,
}
_SIZES = {
    "global_size": "pGlobalWorkSize",
    "local_size": "pLocalWorkSize",
    "offset": "pGlobalWorkOffset",
}
_MEMBERS = {
    LaunchProperty.COOPERATIVE: "cooperative",
    LaunchProperty.WORK_GROUP_MEMORY: "workgroup_mem_size",
    LaunchProperty.OPPORTUNISTIC_QUEUE_SERIALIZE: "opportunistic_queue_serialize",
}


def create_program(objects: Objects, call: LoggedCall) -> None:
    program = objects.ur.program_create_with_il(objects.context(call), SPIRV_MAGIC)
    objects.bind("program", call, call["phProgram"], program)


def create_built_program(objects: Objects, call: LoggedCall) -> None:
    context = objects.context(call)
    program = objects.ur.program_create_with_il(context, SPIRV_MAGIC)
    objects.ur.program_build(context, program)
    objects.bind("program", call, call["phProgram"], program)


def build(objects: Objects, call: LoggedCall) -> None:
    program = objects.find("program", call["hProgram"])
    objects.ur.program_build(program and program.context, program)


def create_kernel(objects: Objects, call: LoggedCall) -> None:
    ur, program = objects.ur, objects.find("program", call["hProgram"])
    name = call.get("pKernelName")
    if program is not None and call.succeeded:
        # One made from a native binary needs no build of its own.
        ur.program_build(program.context, program)
    kernel = ur.kernel_create(program, name.text.partition("(")[2][:-1] if name else "native")
    objects.bind("kernel", call, call["phKernel"], kernel)


def set_value(objects: Objects, call: LoggedCall) -> None:
    objects.ur.kernel_set_arg_value(objects.kernel(call), call["argIndex"].number, None)


def launch(objects: Objects, call: LoggedCall) -> None:
    make_call(objects, call, properties=_properties(call.get("launchPropList")), **_sizes(call))


def launch_cooperatively(objects: Objects, call: LoggedCall) -> None:
    make_call(objects, call, **_sizes(call))


def launch_with_arguments(objects: Objects, call: LoggedCall) -> None:
    kernel, arguments = objects.kernel(call), _arguments(objects, call["pArgs"])
    properties = _properties(call.get("launchPropList"))
    make_call(
        objects, call, kernel=kernel, arguments=arguments, properties=properties, **_sizes(call)
    )


def append_launch(objects: Objects, call: LoggedCall) -> None:
    logged, output, others = map(call.get, ("pArgs", "phCommand", "phKernelAlternatives"))
    commands = objects.require("command_buffer", call["hCommandBuffer"])
    # Early releases give every launch a handle, though only an updatable one has a use for it.
    is_named = output and output.has_target and commands and commands.updatable
    label = next(objects.labels) if is_named else None
    make_call(
        objects,
        call,
        arguments=logged and _arguments(objects, logged),
        label=label,
        alternatives=[objects.find("kernel", each) for each in others.items] if others else [],
        **_sizes(call),
    )
    if label and output and call.succeeded:
        objects.launches[output.target.number] = commands, label


def update_launches(objects: Objects, call: LoggedCall) -> None:
    """A log does not show what a new pointer or value is, and a replay has no use for it."""
    if not call.succeeded:
        raise Unknown
    for change in call["pUpdateKernelLaunch"].structs(_UPDATE):
        # Before 2025.2 the call itself names the one launch.
        handle = change.member("hCommand") or call["hCommand"]
        if handle.number not in objects.launches:
            raise Unknown
        places, buffers = change.members("argIndex"), change.members("hNewMemObjArg")
        (commands, label), kernel = objects.launches[handle.number], change.member("hNewKernel")
        objects.ur.command_buffer_update_kernel_launch_exp(
            commands,
            label,
            {
                place.number: objects.find("buffer", buffer)
                for place, buffer in zip(places, buffers, strict=False)
            },
            kernel=objects.find("kernel", kernel) if kernel else None,
            **{size: _first_extent(change, name) for size, name in _SIZES.items()},
        )


def _first_extent(change: Value, name: str) -> list[int] | None:
    extent = re.search(rf"\.pNew{name[1:]} = (?:\w+ )?[{{(](\d{{1,18}})", change.text)
    return [int(extent[1])] if extent else None


def _sizes(call: LoggedCall) -> dict[str, list[int] | None]:
    """The log has only the first extent of each."""
    return {
        size: [item.number for item in value.items[:1]] or None
        if (value := call.get(name))
        else None
        for size, name in _SIZES.items()
    }


def _arguments(objects: Objects, logged: Value) -> list[object]:
    """Buffers may have to move to the device, and blocks of USM must be live. No value matters.

    A pointer counts for the block that it lies in, even if it is meant as the end of the one
    before. Those inside a by-value argument are not logged.
    """
    return [_argument(objects, each) for each in logged.structs("ur_exp_kernel_arg_properties_t")]


def _argument(objects: Objects, logged: Value) -> object:
    if buffer := logged.member("hMem"):
        return objects.find("buffer", buffer)
    return objects.memory.usm(pointer.number) if (pointer := logged.member("pointer")) else None


def _properties(logged: Value | None) -> LaunchProperties:
    """Read the list of ids (to 2025.3), or the flags and chained structures (from 2026.0)."""
    if logged is None:
        return []
    found = [
        (_PROPERTIES.get(parts[0], LaunchProperty.IGNORE), parts[2])
        for piece in re.split(r"\.id = UR_\w*?LAUNCH_PROPERTY_ID_", logged.text)[1:]
        if (parts := piece.partition(","))
    ]
    if not found:
        found = [(key, logged.text) for mark, key in _MARKS.items() if mark in logged.text]
    return [(key, _value_of(key, text)) for key, text in found]


def _value_of(key: LaunchProperty, text: str) -> object:
    if key is LaunchProperty.CLUSTER_DIMENSION:
        extent = re.search(r"clusterDim = \{(\d{1,9})", text)
        return (int(extent[1]) if extent else 1,)
    number = re.search(rf"\.{_MEMBERS.get(key)} = (\d{{1,18}})", text)
    return int(number[1]) if number else 1
