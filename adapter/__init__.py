"""Unified Runtime on a simulated machine. Start from `open_adapter`."""

from adapter.api.handles import (
    Buffer,
    CommandBuffer,
    Context,
    Device,
    Event,
    ExecutableGraph,
    Graph,
    Kernel,
    Program,
    Queue,
    UsmPool,
)
from adapter.api.types import (
    CommandType,
    Crash,
    DeviceInfo,
    EventInfo,
    EventStatus,
    ExecutionInfo,
    LaunchCapability,
    LaunchProperty,
    MapFlag,
    MemFlag,
    NativeProperties,
    ProfilingInfo,
    QueueFlag,
    QueueInfo,
    UrError,
    UrResult,
)
from adapter.assembly import open_adapter
from adapter.defects.defect import Defect
from adapter.pooling.keys import DriverPool, EventKey, EventKind, PooledEvent
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy
from adapter.sycl.queue import SyclContext, SyclError
from adapter.ur.facade import Ur

__all__ = [
    "Buffer",
    "CommandBuffer",
    "CommandType",
    "Context",
    "Crash",
    "Defect",
    "Device",
    "DeviceInfo",
    "DriverPool",
    "Event",
    "EventInfo",
    "EventKey",
    "EventKind",
    "EventSource",
    "EventStatus",
    "ExecutableGraph",
    "ExecutionInfo",
    "Graph",
    "Kernel",
    "LaunchCapability",
    "LaunchProperty",
    "MapFlag",
    "MemFlag",
    "NativeProperties",
    "PoolStrategy",
    "PooledEvent",
    "ProfilingInfo",
    "Program",
    "Queue",
    "QueueFlag",
    "QueueInfo",
    "SyclContext",
    "SyclError",
    "Ur",
    "UrError",
    "UrResult",
    "UsmPool",
    "open_adapter",
]
