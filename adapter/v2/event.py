"""v2's events. There is one only where the program asked for it."""

from typing import TYPE_CHECKING

from adapter.api import handles
from adapter.api.types import CommandType, ProfilingInfo, UrError, UrResult
from adapter.common.counted import Counted
from adapter.common.profiling import recorded_ns, span_ns
from adapter.pooling.strategy import PooledEvent
from l0sim import Pointer, ZeEvent, ZeResult

if TYPE_CHECKING:
    from adapter.v2.context import Context
    from adapter.v2.queue import Queue


class Event(Counted, handles.Event):
    """It holds neither its queue nor its dependencies, and may be reused while it is pending."""

    context: "Context"
    generation: int | None = None
    """The batch of its queue that it is in."""
    timestamp: Pointer | None = None

    def __init__(self, queue: "Queue", command_type: CommandType, pooled: PooledEvent) -> None:
        self.queue = queue
        self.context = queue.context
        self.device = queue.device
        self.type = command_type
        self.pooled = pooled
        self.ze = pooled.ze
        self.context.hold()

    def ensure_submitted(self) -> None:
        if self.generation is not None:
            self.queue.submit_generation(self.generation)

    def command_queue(self) -> handles.Queue | None:
        return self.context.backend.steps.queue_handle(self.queue)

    def is_complete(self) -> bool:
        return self.context.driver.event_query_status(self.ze) is ZeResult.SUCCESS

    def time_ns(self, moment: ProfilingInfo) -> int:
        if self.timestamp is not None:
            return recorded_ns(self.device, self.timestamp) if self.is_complete() else 0
        if not self.pooled.key.profiling:
            reason = f"{self.queue} is batched, or was made without PROFILING_ENABLE"
            raise UrError(UrResult.PROFILING_INFO_NOT_AVAILABLE, reason)
        if moment in (ProfilingInfo.COMMAND_QUEUED, ProfilingInfo.COMMAND_SUBMIT):
            return 0
        start_ns, end_ns = span_ns(self.context.driver, self.device, self.ze)
        return start_ns if moment is ProfilingInfo.COMMAND_START else end_ns

    def native(self) -> ZeEvent:
        self.ensure_submitted()
        return self.ze

    def destroy(self) -> None:
        self.context.events.release(self.pooled, self.queue, False)
        self.context.drop()
