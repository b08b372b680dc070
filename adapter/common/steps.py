"""The named steps, common to the adapters, that a defect may replace."""

from collections.abc import Callable

from attrs import frozen

from adapter.api.commands import Launch
from adapter.api.handles import Queue
from adapter.api.types import LaunchCapability, NativeProperties
from adapter.common.launch_properties import LaunchMode, read_properties
from adapter.pooling.source import EventSource
from adapter.pooling.strategy import PoolStrategy
from adapter.pooling.upstream import NoCache


def owns_native_event(properties: NativeProperties | None) -> bool:
    return properties is not None and properties.owned


def queue_handle(queue: Queue | None) -> Queue | None:
    """Return what the program is told of an event's queue."""
    return queue


@frozen(kw_only=True)
class Steps:
    event_cache: Callable[[EventSource], PoolStrategy] = NoCache
    launch_mode: Callable[[Launch, LaunchCapability], LaunchMode] = read_properties
    owns_native_event: Callable[[NativeProperties | None], bool] = owns_native_event
    queue_handle: Callable[[Queue | None], Queue | None] = queue_handle
