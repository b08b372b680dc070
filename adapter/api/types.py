"""UR's enumerations, with their real values."""

from collections.abc import Sequence
from enum import IntEnum, IntFlag
from typing import Any

from attrs import frozen


class UrResult(IntEnum):
    SUCCESS = 0
    INVALID_OPERATION = 1
    INVALID_QUEUE_PROPERTIES = 2
    INVALID_QUEUE = 3
    INVALID_VALUE = 4
    INVALID_CONTEXT = 5
    INVALID_BINARY = 7
    INVALID_PROGRAM = 8
    INVALID_BUFFER_SIZE = 10
    INVALID_MEM_OBJECT = 11
    INVALID_EVENT = 12
    INVALID_EVENT_WAIT_LIST = 13
    INVALID_WORK_GROUP_SIZE = 15
    PROFILING_INFO_NOT_AVAILABLE = 17
    INVALID_DEVICE = 19
    DEVICE_LOST = 20
    INVALID_WORK_DIMENSION = 26
    INVALID_KERNEL = 28
    INVALID_KERNEL_NAME = 29
    INVALID_KERNEL_ARGUMENT_INDEX = 30
    INVALID_KERNEL_ARGUMENT_SIZE = 31
    INVALID_PROGRAM_EXECUTABLE = 36
    UNINITIALIZED = 37
    OUT_OF_HOST_MEMORY = 38
    OUT_OF_DEVICE_MEMORY = 39
    OUT_OF_RESOURCES = 40
    PROGRAM_BUILD_FAILURE = 41
    UNSUPPORTED_FEATURE = 44
    INVALID_ARGUMENT = 45
    INVALID_NULL_HANDLE = 46
    INVALID_NULL_POINTER = 48
    INVALID_SIZE = 49
    UNSUPPORTED_SIZE = 50
    INVALID_ENUMERATION = 53
    UNSUPPORTED_ENUMERATION = 54
    INVALID_HOST_PTR = 63
    INVALID_USM_SIZE = 64
    ADAPTER_SPECIFIC = 66
    INVALID_GRAPH = 71
    GRAPH_CAPTURE_UNSUPPORTED = 72
    GRAPH_CAPTURE_INVALIDATED = 73
    GRAPH_CAPTURE_MERGE_ATTEMPT = 74
    COMMAND_LIST_NOT_CAPTURING = 75
    GRAPH_UNJOINED_FORKS = 76
    GRAPH_INTERNAL_EVENT = 77
    INVALID_COMMAND_BUFFER_EXP = 0x1000
    INVALID_COMMAND_BUFFER_COMMAND_HANDLE_EXP = 0x1003
    UNKNOWN = 0x7FFFFFFE


class UrError(Exception):
    """A UR call returned `result`. A refused driver call is a `ZeError` instead."""

    def __init__(self, result: UrResult, reason: str) -> None:
        super().__init__(result, reason)
        self.result = result
        self.reason = reason

    def __str__(self) -> str:
        return f"UR_RESULT_ERROR_{self.result.name}: {self.reason}"


class Crash(Exception):
    """The adapter would have killed the process. Raised once the finding is recorded."""


class NullDereference(Exception):
    """Raised on purpose where the C++ would read `member` through a null pointer.

    The entry point reports it as UR-CRASH. Any other exception that an adapter lets out, bar an
    error result, is a fault of l0sim's own.
    """

    def __init__(self, member: str) -> None:
        super().__init__(member)
        self.member = member

    def __str__(self) -> str:
        return f"the adapter read `{self.member}` through a null pointer"


@frozen
class NativeProperties:
    """How a native handle is imported. If it is `owned`, the adapter destroys it at the end."""

    owned: bool = False


class QueueFlag(IntFlag):
    OUT_OF_ORDER_EXEC_MODE_ENABLE = 1
    PROFILING_ENABLE = 2
    ON_DEVICE = 4
    ON_DEVICE_DEFAULT = 8
    DISCARD_EVENTS = 16
    PRIORITY_LOW = 32
    PRIORITY_HIGH = 64
    SUBMISSION_BATCHED = 128
    SUBMISSION_IMMEDIATE = 256
    USE_DEFAULT_STREAM = 512
    SYNC_WITH_DEFAULT_STREAM = 1024
    LOW_POWER_EVENTS_SUPPORT_EXP = 2048


class CommandType(IntEnum):
    KERNEL_LAUNCH = 0
    EVENTS_WAIT = 1
    EVENTS_WAIT_WITH_BARRIER = 2
    MEM_BUFFER_READ = 3
    MEM_BUFFER_WRITE = 4
    MEM_BUFFER_READ_RECT = 5
    MEM_BUFFER_WRITE_RECT = 6
    MEM_BUFFER_COPY = 7
    MEM_BUFFER_COPY_RECT = 8
    MEM_BUFFER_FILL = 9
    MEM_BUFFER_MAP = 14
    MEM_UNMAP = 16
    USM_FILL = 17
    USM_MEMCPY = 18
    USM_PREFETCH = 19
    USM_ADVISE = 20
    USM_FILL_2D = 21
    USM_MEMCPY_2D = 22
    ENQUEUE_COMMAND_BUFFER_EXP = 0x1000
    TIMESTAMP_RECORDING_EXP = 0x2002
    ENQUEUE_USM_DEVICE_ALLOC_EXP = 0x2050
    ENQUEUE_USM_SHARED_ALLOC_EXP = 0x2051
    ENQUEUE_USM_HOST_ALLOC_EXP = 0x2052
    ENQUEUE_USM_FREE_EXP = 0x2053
    ENQUEUE_GRAPH_EXP = 0x2100
    HOST_TASK_EXP = 0x2200
    NATIVE_EVENT = 0x7FFFFFFE
    """An imported event. UR has no such type; the value is the one that v1 uses privately."""


class EventStatus(IntEnum):
    COMPLETE = 0
    RUNNING = 1
    SUBMITTED = 2
    QUEUED = 3
    ERROR = 4


class EventInfo(IntEnum):
    COMMAND_QUEUE = 0
    CONTEXT = 1
    COMMAND_TYPE = 2
    COMMAND_EXECUTION_STATUS = 3
    REFERENCE_COUNT = 4


class ExecutionInfo(IntEnum):
    COMPLETE = 0
    RUNNING = 1
    SUBMITTED = 2
    QUEUED = 3


class ProfilingInfo(IntEnum):
    COMMAND_QUEUED = 0
    COMMAND_SUBMIT = 1
    COMMAND_START = 2
    COMMAND_END = 3
    COMMAND_COMPLETE = 4


class QueueInfo(IntEnum):
    CONTEXT = 0
    DEVICE = 1
    DEVICE_DEFAULT = 2
    FLAGS = 3
    REFERENCE_COUNT = 4
    SIZE = 5
    EMPTY = 6


class DeviceInfo(IntEnum):
    KERNEL_LAUNCH_CAPABILITIES = 128


class LaunchProperty(IntEnum):
    IGNORE = 0
    COOPERATIVE = 1
    CLUSTER_DIMENSION = 2
    WORK_GROUP_MEMORY = 3
    OPPORTUNISTIC_QUEUE_SERIALIZE = 4


LaunchProperties = Sequence[tuple[LaunchProperty, Any]]
"""Each property with its value: a switch, three cluster extents or a size in bytes."""


class LaunchCapability(IntFlag):
    COOPERATIVE = 1
    CLUSTER_DIMENSION = 2
    WORK_GROUP_MEMORY = 4
    OPPORTUNISTIC_QUEUE_SERIALIZE = 8


class MemFlag(IntFlag):
    READ_WRITE = 1
    WRITE_ONLY = 2
    READ_ONLY = 4
    USE_HOST_POINTER = 8
    ALLOC_HOST_POINTER = 16
    ALLOC_COPY_HOST_POINTER = 32


class MapFlag(IntFlag):
    READ = 1
    WRITE = 2
    WRITE_INVALIDATE_REGION = 4
