"""Unified Runtime on a simulated machine. Start from `open_adapter`."""

from adapter.api.handles import Context, Device, Event, Kernel, Program, Queue
from adapter.api.types import (
    CommandType,
    EventInfo,
    EventStatus,
    ProfilingInfo,
    QueueFlag,
    QueueInfo,
    UrError,
    UrResult,
)
from adapter.api.ur import Ur
from adapter.assembly import open_adapter
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import EventKey, EventKind, PooledEvent, PoolStrategy

__all__ = [
    "CommandType",
    "Context",
    "Device",
    "Event",
    "EventInfo",
    "EventKey",
    "EventKind",
    "EventSource",
    "EventStatus",
    "Kernel",
    "PoolStrategy",
    "PooledEvent",
    "ProfilingInfo",
    "Program",
    "Queue",
    "QueueFlag",
    "QueueInfo",
    "Ur",
    "UrError",
    "UrResult",
    "open_adapter",
]
