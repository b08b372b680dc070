"""Events that came in through a native handle."""

from typing import TYPE_CHECKING

from adapter.api import handles
from adapter.api.types import CommandType, ProfilingInfo, UrError, UrResult
from adapter.common.counted import Counted
from adapter.pooling.strategy import PooledEvent
from l0sim import ZeEvent, ZeResult

if TYPE_CHECKING:
    from adapter.common.context import Context


class ImportedEvent(Counted, handles.Event):
    """It belongs to no queue, and only the driver can say whether it is complete."""

    context: "Context"
    type = CommandType.NATIVE_EVENT

    def __init__(
        self, context: "Context", ze: ZeEvent, owned: bool, pooled: PooledEvent | None = None
    ) -> None:
        self.context = context
        self.ze = ze
        self.always_complete = pooled is not None
        """One made for a null handle is, unless the program gets at its driver event."""
        self._owned = owned
        self._pooled = pooled
        context.hold()

    def command_queue(self) -> handles.Queue | None:
        return self.context.backend.steps.queue_handle(None)

    def is_complete(self) -> bool:
        return self.context.driver.event_query_status(self.ze) is ZeResult.SUCCESS

    def time_ns(self, moment: ProfilingInfo) -> int:
        raise UrError(UrResult.PROFILING_INFO_NOT_AVAILABLE, f"{self} has no queue")

    def native(self) -> ZeEvent:
        self.always_complete = False
        return self.ze

    def destroy(self) -> None:
        if self._pooled is not None:
            self.context.events.release(self._pooled, self.context, False)
        elif self._owned:
            self.context.driver.event_destroy(self.ze)
        self.context.drop()
