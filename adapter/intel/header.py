"""Reads a build's `ur_api.h`, and refuses one whose layouts we do not know."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum
from pathlib import Path

from adapter.api import types
from adapter.intel import interface
from adapter.intel.interface import DISPENSABLE, FORMS, STRUCTURES, Form, Structure
from l0sim import InputError, read_input

_MAX_MIB = 16
_MAX_NAMED = 5
_COMMENT = re.compile(r"//[^\n]*|/\*(?:.*?\*/|.*)", re.DOTALL)
_FUNCTION = re.compile(r"UR_APICALL\s+(ur\w+)\s*\(([^()]*)\)")
_STRUCTURE = re.compile(r"\bstruct\s+ur_(\w+)_t\s*\{([^{}]*)\}")
_VALUE = re.compile(r"\b(UR_\w+)\s*=\s*(UR_BIT\()?(0x[0-9a-fA-F]{1,8}|\d{1,2}(?=\))|\d{1,10})")
_DECLARATION = re.compile(r"(\w+)(?:\[(\d+)\])?\s*$")
ENUMERATIONS: dict[str, type[Enum]] = {
    "RESULT_ERROR": types.UrResult,
    "QUEUE_FLAG": types.QueueFlag,
    "QUEUE_INFO": types.QueueInfo,
    "COMMAND": types.CommandType,
    "EVENT_STATUS": types.EventStatus,
    "EVENT_INFO": types.EventInfo,
    "EXECUTION_INFO": types.ExecutionInfo,
    "PROFILING_INFO": types.ProfilingInfo,
    "DEVICE_INFO": types.DeviceInfo,
    "KERNEL_LAUNCH_PROPERTY_ID": types.LaunchProperty,
    "MEM_FLAG": types.MemFlag,
    "MAP_FLAG": types.MapFlag,
}
_VALUES = {
    **{
        f"UR_{prefix}_{name}": member.value
        for prefix, enumeration in ENUMERATIONS.items()
        for name, member in enumeration.__members__.items()
    },
    **{f"UR_STRUCTURE_TYPE_{known.name.upper()}": known.stype for known in STRUCTURES},
    "UR_DEVICE_TYPE_GPU": interface.GPU,
    "UR_BACKEND_LEVEL_ZERO": interface.LEVEL_ZERO_BACKEND,
    "UR_ADAPTER_INFO_BACKEND": interface.ADAPTER_INFO_BACKEND,
    "UR_PLATFORM_INFO_NAME": interface.PLATFORM_INFO_NAME,
    "UR_DEVICE_PARTITION_BY_AFFINITY_DOMAIN": interface.BY_AFFINITY_DOMAIN,
    "UR_DEVICE_AFFINITY_DOMAIN_FLAG_NEXT_PARTITIONABLE": interface.NEXT_PARTITIONABLE,
    "UR_EXP_KERNEL_ARG_TYPE_VALUE": interface.ARGUMENT_VALUE,
    "UR_EXP_KERNEL_ARG_TYPE_POINTER": interface.ARGUMENT_POINTER,
    "UR_EXP_KERNEL_ARG_TYPE_MEM_OBJ": interface.ARGUMENT_BUFFER,
    "UR_KERNEL_LAUNCH_FLAG_COOPERATIVE": interface.LAUNCH_COOPERATIVE,
    "UR_KERNEL_LAUNCH_FLAG_OPPORTUNISTIC_QUEUE_SERIALIZE": interface.LAUNCH_SERIALIZED,
    "UR_USM_MIGRATION_FLAG_HOST_TO_DEVICE": interface.TO_DEVICE,
    "UR_USM_MIGRATION_FLAG_DEVICE_TO_HOST": interface.TO_HOST,
}


def read_header(path: Path) -> dict[str, Form]:
    """Return the functions that we call, as the header declares them."""
    text = _COMMENT.sub("", _read(path))
    forms = {
        name: tuple(name for name, _ in _declarations(parameters, ","))
        for name, parameters in _FUNCTION.findall(text)
        if any(name in series for series in FORMS.values())
    }
    if "urLoaderInit" not in forms:
        raise InputError(f"{path} is not UR's header: it does not declare urLoaderInit")
    bodies, needed = dict(_STRUCTURE.findall(text)), list(STRUCTURES)
    for name, structures in DISPENSABLE.items():
        needed = [each for each in needed if each not in structures]
        if name in forms and any(
            (*_unknown_forms({name: forms[name]}), *_unknown_structures(bodies, structures))
        ):
            del forms[name]
    unknown = [*_unknown_forms(forms), *_unknown_structures(bodies, needed), *_unknown_values(text)]
    if unknown:
        more = [f"and {len(unknown) - _MAX_NAMED} more"] * (len(unknown) > _MAX_NAMED)
        opening = f"{path} has a layout that l0sim does not know, so a call could corrupt memory:"
        raise InputError("\n  ".join([opening, *unknown[:_MAX_NAMED], *more]))
    return forms


def _read(path: Path) -> str:
    data = read_input(path, "header", _MAX_MIB)
    if b"\0" in data:
        raise InputError(f"{path} is binary or UTF-16: save it as UTF-8")
    return data.decode(errors="replace").replace("\r", "\n")


def _declarations(text: str, separator: str) -> Iterator[tuple[str, str]]:
    """Yield the name of each parameter or member, with its type as a code of `struct`."""
    for declaration in text.split(separator):
        if found := _DECLARATION.search(" ".join(declaration.split())[-200:]):
            yield found[1], (found[2] or "") + _code_of(found.string[: found.start()])


def _code_of(kind: str) -> str:
    if "*" in kind or "handle_t" in kind:
        return "P"
    if "ur_exp_kernel_arg_value_t" in kind:
        return "PI"  # The union's widest member is a buffer and its flags.
    if "size_t" in kind or "64_t" in kind:
        return "N"
    return "?" if "bool" in kind else "I"


def _unknown_forms(forms: dict[str, Form]) -> Iterator[str]:
    for name, form in forms.items():
        if all(series.get(name) != form for series in FORMS.values()):
            yield f"{name} takes ({', '.join(form)})"


def _unknown_structures(bodies: dict[str, str], structures: Iterable[Structure]) -> Iterator[str]:
    for known in structures:
        if known.name in bodies:
            members = dict(_declarations(bodies[known.name], ";"))
            found = " ".join(members), "".join(members.values())
            if found != (f"stype pNext {known.members}", f"IP{known.codes}"):
                yield f"ur_{known.name}_t holds {' '.join(bodies[known.name].split())}"


def _unknown_values(text: str) -> Iterator[str]:
    for name, is_bit, digits in _VALUE.findall(text):
        number = int(digits, 16 if digits.startswith("0x") else 10)
        value = 1 << min(number, 64) if is_bit else number
        if _VALUES.get(name, value) != value:
            yield f"{name} is {value}, not {_VALUES[name]}"
