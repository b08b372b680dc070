"""Three ways for a SYCL context to know whether one of its queues is recording a graph."""

from adapter.api.handles import Queue
from adapter.api.types import UrError, UrResult
from adapter.steps import step
from adapter.ur.facade import Ur

__tracebackhide__ = True


class AskEveryTime:
    """Always right, at the price of one UR call for each question."""

    def __init__(self, ur: Ur) -> None:
        self.recording: set[Queue] = set()
        """The queues on which recording was begun through SYCL."""
        self.gave_native_handle = False
        self._ur = ur

    def is_recording(self, queue: Queue) -> bool:
        try:
            return self._ur.queue_is_graph_capture_enabled_exp(queue)
        except UrError as error:
            if error.result is not UrResult.UNSUPPORTED_FEATURE:
                raise
            return False


class CachedFlag(AskEveryTime):
    """Never asks, so it misses a fork and a capture begun natively."""

    def is_recording(self, queue: Queue) -> bool:
        return queue in self.recording


class AskWhilePossible(AskEveryTime):
    """Asks while some queue of the context records, or ever since a native handle got out."""

    def is_recording(self, queue: Queue) -> bool:
        possible = bool(self.recording) or self.gave_native_handle
        return possible and super().is_recording(queue)


@step
def default_capture_state(ur: Ur) -> AskEveryTime:
    """Make what a SYCL context asks, if the program chose none."""
    return AskEveryTime(ur)


CAPTURE_STATES = {
    "ask-every-time": AskEveryTime,
    "cached-flag": CachedFlag,
    "ask-while-possible": AskWhilePossible,
}
