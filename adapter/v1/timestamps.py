"""The times that a queue's timestamp recordings report."""

from typing import TYPE_CHECKING

from adapter.common.profiling import recorded_ns
from adapter.steps import step
from l0sim import Pointer

if TYPE_CHECKING:
    from adapter.v1.event import Event


class Timestamps:
    """Each recording is read from where its own command writes, so nothing is kept here."""

    def attach(self, event: "Event", ticks: Pointer) -> None:
        event.timestamp = ticks
        event.queue.steps[mark_as_recording](event)

    def time_ns(self, event: "Event", ticks: Pointer) -> int:
        return recorded_ns(event.queue.device, ticks)

    def note_idle(self) -> None:
        """Hear that the host has waited for all of the queue."""


@step
def timestamps() -> Timestamps:
    """Make the part of a queue that answers for its timestamp recordings."""
    return Timestamps()


@step
def mark_as_recording(event: "Event") -> None:
    """Only the event knows what it is for. Its driver event goes back to the cache unmarked."""
