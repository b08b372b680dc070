"""Level Zero's enumerations and structures, with their real values."""

import struct
from collections.abc import Mapping, Sequence
from enum import IntEnum, IntFlag
from typing import NamedTuple

from attrs import field, frozen

from l0sim.profiles.schema import Launch, Timer


class ZeResult(IntEnum):
    SUCCESS = 0
    NOT_READY = 1
    DEVICE_LOST = 0x70000001
    OUT_OF_HOST_MEMORY = 0x70000002
    OUT_OF_DEVICE_MEMORY = 0x70000003
    MODULE_BUILD_FAILURE = 0x70000004
    MODULE_LINK_FAILURE = 0x70000005
    UNINITIALIZED = 0x78000001
    UNSUPPORTED_FEATURE = 0x78000003
    INVALID_ARGUMENT = 0x78000004
    INVALID_NULL_HANDLE = 0x78000005
    HANDLE_OBJECT_IN_USE = 0x78000006
    INVALID_NULL_POINTER = 0x78000007
    INVALID_SIZE = 0x78000008
    UNSUPPORTED_SIZE = 0x78000009
    UNSUPPORTED_ALIGNMENT = 0x7800000A
    INVALID_SYNCHRONIZATION_OBJECT = 0x7800000B
    INVALID_ENUMERATION = 0x7800000C
    INVALID_NATIVE_BINARY = 0x7800000F
    INVALID_GLOBAL_NAME = 0x78000010
    INVALID_KERNEL_NAME = 0x78000011
    INVALID_FUNCTION_NAME = 0x78000012
    INVALID_GROUP_SIZE_DIMENSION = 0x78000013
    INVALID_KERNEL_ARGUMENT_INDEX = 0x78000015
    INVALID_COMMAND_LIST_TYPE = 0x78000019
    OVERLAPPING_REGIONS = 0x7800001A
    ADDRESS_NOT_FOUND = 0x78000021
    INVALID_GRAPH = 0x78000024
    GRAPH_CAPTURE_UNSUPPORTED = 0x78000025
    GRAPH_CAPTURE_MERGE_ATTEMPT = 0x78000027
    COMMAND_LIST_NOT_CAPTURING = 0x78000028
    GRAPH_UNJOINED_FORKS = 0x78000029
    GRAPH_INTERNAL_EVENT = 0x7800002A
    UNKNOWN = 0x7FFFFFFE


def status(ready: bool) -> ZeResult:
    return ZeResult.SUCCESS if ready else ZeResult.NOT_READY


class ZeError(Exception):
    """A driver call returned `result`. SUCCESS and NOT_READY are return values instead."""

    def __init__(self, result: ZeResult, reason: str, output: object = None) -> None:
        super().__init__(result, reason)
        self.result = result
        self.reason = reason
        self.output = output
        """What the call hands back in spite of the error."""

    def __str__(self) -> str:
        return f"ZE_RESULT_ERROR_{self.result.name}: {self.reason}"


class EventPoolFlag(IntFlag):
    HOST_VISIBLE = 1
    IPC = 2
    KERNEL_TIMESTAMP = 4
    KERNEL_MAPPED_TIMESTAMP = 8


class CounterFlag(IntFlag):
    """The first two are the kinds of list that may signal. A pool takes only those."""

    IMMEDIATE = 1
    NON_IMMEDIATE = 2
    HOST_VISIBLE = 4
    IPC = 8
    KERNEL_TIMESTAMP = 0x10
    KERNEL_MAPPED_TIMESTAMP = 0x20
    EXTERNAL = 0x40
    """Links a graph to the work outside it."""


class EventScope(IntFlag):
    SUBDEVICE = 1
    DEVICE = 2
    HOST = 4


class CommandQueueFlag(IntFlag):
    """Flags of a queue or an immediate list."""

    EXPLICIT_ONLY = 1
    IN_ORDER = 2
    COPY_OFFLOAD_HINT = 4


class CommandQueueMode(IntEnum):
    DEFAULT = 0
    SYNCHRONOUS = 1
    ASYNCHRONOUS = 2


class CommandQueuePriority(IntEnum):
    NORMAL = 0
    LOW = 1
    HIGH = 2


class CommandListFlag(IntFlag):
    """Flags of a regular list."""

    RELAXED_ORDERING = 1
    MAXIMIZE_THROUGHPUT = 2
    EXPLICIT_ONLY = 4
    IN_ORDER = 8
    EXP_CLONEABLE = 0x10
    COPY_OFFLOAD_HINT = 0x20


class FreePolicy(IntFlag):
    BLOCKING = 1
    DEFER = 2


class SchedulingHint(IntFlag):
    OLDEST_FIRST = 1
    ROUND_ROBIN = 2
    STALL_BASED_ROUND_ROBIN = 4


class MutableFlag(IntFlag):
    """What an update may change of a launch."""

    KERNEL_ARGUMENTS = 1
    GROUP_COUNT = 2
    GROUP_SIZE = 4
    GLOBAL_OFFSET = 8
    SIGNAL_EVENT = 0x10
    WAIT_EVENTS = 0x20
    KERNEL_INSTRUCTION = 0x40


class MemoryAccess(IntEnum):
    NONE = 0
    READWRITE = 1
    READONLY = 2


class MemoryAdvice(IntEnum):
    SET_READ_MOSTLY = 0
    CLEAR_READ_MOSTLY = 1
    SET_PREFERRED_LOCATION = 2
    CLEAR_PREFERRED_LOCATION = 3
    SET_NON_ATOMIC_MOSTLY = 4
    CLEAR_NON_ATOMIC_MOSTLY = 5
    BIAS_CACHED = 6
    BIAS_UNCACHED = 7
    SET_SYSTEM_MEMORY_PREFERRED_LOCATION = 8
    CLEAR_SYSTEM_MEMORY_PREFERRED_LOCATION = 9


@frozen
class DriverProperties:
    version: tuple[int, ...]
    extensions: tuple[str, ...]
    missing_functions: tuple[str, ...]
    """The names for which `zeDriverGetExtensionFunctionAddress` would fail."""


@frozen
class DeviceProperties:
    name: str
    device_id: int
    ip_version: int
    max_alloc_bytes: int
    max_group_size: int
    tick_ns: int
    timestamp_bits: int
    kernel_timestamp_bits: int
    launch: Launch
    integrated: bool = False


@frozen
class LaunchChange:
    """What one update makes of a launch in a mutable list. What is left out stays as it is."""

    command: int
    arguments: Mapping[int, object] = field(factory=dict)
    groups: Sequence[int] | None = None
    group_size: Sequence[int] | None = None
    offset: Sequence[int] | None = None


class KernelTimestamp(NamedTuple):
    """Device ticks. They wrap, so `end` may be below `start`."""

    start: int
    end: int

    @classmethod
    def of(cls, span_ns: tuple[int, int], timer: Timer) -> "KernelTimestamp":
        start, end = (time_ns // timer.tick_ns for time_ns in span_ns)
        wrap = 1 << timer.kernel_bits
        # No real command fits inside one tick, and callers read equal stamps as a full wrap.
        return cls(start % wrap, max(end, start + 1) % wrap)

    def packed(self) -> bytes:
        """Return it as C has it, where the global stamps are followed by the context's."""
        return struct.pack("4Q", *self, *self)
