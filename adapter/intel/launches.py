"""A launch in the form that the build has for it."""

import struct
from collections.abc import Mapping
from ctypes import addressof
from typing import cast

from adapter.api.commands import Launch, LaunchUpdate
from adapter.api.types import LaunchProperties, LaunchProperty, MemFlag
from adapter.intel import interface
from adapter.intel.library import Block, Library, array, block
from adapter.intel.objects import Buffer, Kernel
from l0sim import Pointer

_PLAIN = "urEnqueueKernelLaunch"
_COOPERATIVE = "urEnqueueCooperativeKernelLaunchExp"
_CUSTOM = "urEnqueueKernelLaunchCustomExp"
_WITH_ARGUMENTS = "urEnqueueKernelLaunchWithArgsExp"
_RECORDED = "urCommandBufferAppendKernelLaunchExp"
_RECORDED_WITH_ARGUMENTS = "urCommandBufferAppendKernelLaunchWithArgsExp"


def describe_launch(ur: Library, launch: Launch, recorded: bool) -> tuple[str, dict[str, object]]:
    """Return the function and its arguments, with the memory that those point to as `kept`."""
    kernel = cast(Kernel, launch.kernel)
    function = _recording_function(ur, launch) if recorded else _function(ur, launch)
    kept: list[Block] = []
    arguments: dict[str, object] = {
        "hKernel": kernel,
        "workDim": len(launch.global_size),
        "pGlobalWorkOffset": array("N", launch.offset),
        "pGlobalWorkSize": array("N", launch.global_size),
        "pLocalWorkSize": array("N", launch.local_size),
        "kept": kept,
    }
    given = None if launch.arguments is None else dict(enumerate(launch.arguments))
    if ur.has(function, "pArgs"):
        values = kernel.arguments if given is None else given
        arguments |= {"numArgs": len(values), "pArgs": _pack_arguments(ur, values, kept) or None}
    else:
        for index, value in (given or {}).items():
            kernel.pass_argument(index, value)
    if ur.has(function, "numPropsInLaunchPropList"):
        is_narrow = not ur.has(function, "pGlobalWorkOffset")
        arguments["numPropsInLaunchPropList"] = len(launch.properties)
        arguments["launchPropList"] = _pack_list(launch.properties, is_narrow) or None
    elif launch.properties:
        arguments["launchPropList"] = _pack_chain(launch.properties, kept)
    return function, arguments


def pack_update(
    ur: Library, change: LaunchUpdate, command: int, dimensions: int, kept: list[Block]
) -> bytes:
    """Return the update's structure. The memory that it points to is added to `kept`."""

    def stored(data: bytes | None) -> int:
        kept.append(block(data or 1))
        return addressof(kept[-1]) if data else 0

    buffers, pointers, values = lists = list[bytes](), list[bytes](), list[bytes]()
    for index, value in change.arguments.items():
        if isinstance(value, Buffer):
            buffers.append(interface.NEW_BUFFER(index, 0, value.foreign.address))
        elif isinstance(value, Pointer | None):
            address = 0 if value is None else ur.driver.address_of(value)
            pointers.append(interface.NEW_POINTER(index, 0, stored(array("P", [address]))))
        else:
            data = ur.driver.argument_bytes(value)
            values.append(interface.NEW_VALUE(index, len(data), 0, stored(data)))
    sizes = change.offset, change.global_size, change.local_size
    return interface.UPDATE(
        command,
        cast(Kernel, change.kernel).foreign.address if change.kernel else 0,
        *map(len, lists),
        dimensions,
        *(stored(b"".join(each)) for each in lists),
        *(stored(array("N", each)) for each in sizes),
    )


def _function(ur: Library, launch: Launch) -> str:
    """Return the entry point that was asked for, or else the one that does its job here."""
    asked = launch.entry_point
    if ur.has(_CUSTOM) and launch.properties and asked != _COOPERATIVE:
        return _CUSTOM
    return next((name for name in (asked, _PLAIN) if ur.has(name)), _WITH_ARGUMENTS)


def _recording_function(ur: Library, launch: Launch) -> str:
    must_bring = launch.arguments is not None or not ur.has("urKernelSetArgValue")
    can_bring = ur.has(_RECORDED_WITH_ARGUMENTS)
    return _RECORDED_WITH_ARGUMENTS if must_bring and can_bring else _RECORDED


def _pack_arguments(ur: Library, values: Mapping[int, object], kept: list[Block]) -> bytes:
    packed = b""
    for index, value in sorted(values.items()):
        if isinstance(value, Buffer):
            kind, address = interface.ARGUMENT_BUFFER, value.foreign.address
        elif isinstance(value, Pointer | None):
            kind = interface.ARGUMENT_POINTER
            address = 0 if value is None else ur.driver.address_of(value)
        else:
            kept.append(block(ur.driver.argument_bytes(value)))
            kind, address = interface.ARGUMENT_VALUE, addressof(kept[-1])
        packed += interface.ARGUMENT(kind, index % 2**32, 8, address, MemFlag.READ_WRITE)
    return packed


def _pack_list(properties: LaunchProperties, is_narrow: bool) -> bytes:
    """Each is an id and a union. In 2025.0 the union has no 64-bit member, and no padding."""
    packed = b""
    for key, value in properties:
        if key is LaunchProperty.CLUSTER_DIMENSION:
            union = struct.pack("3I", *value)
        else:
            union = struct.pack("q", int(value or 0))
        packed += struct.pack("I12s" if is_narrow else "I4x16s", key, union)
    return packed


def _pack_chain(properties: LaunchProperties, kept: list[Block]) -> bytes:
    flags, chain = 0, None
    for key, value in properties:
        if key is LaunchProperty.CLUSTER_DIMENSION:
            kept.append(chain := block(interface.CLUSTER(*value, then=chain)))
        elif key is LaunchProperty.WORK_GROUP_MEMORY:
            kept.append(chain := block(interface.GROUP_MEMORY(value, then=chain)))
        elif key is LaunchProperty.COOPERATIVE and value:
            flags |= interface.LAUNCH_COOPERATIVE
        elif key is LaunchProperty.OPPORTUNISTIC_QUEUE_SERIALIZE and value:
            flags |= interface.LAUNCH_SERIALIZED
    return interface.LAUNCH(flags, then=chain)
