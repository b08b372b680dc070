"""v2 gives out an event's native handle without submitting the batch that signals it."""

from adapter.defects.defect import Defect
from adapter.v2.event import Event


def leave_the_batch(event: Event) -> None:
    pass


DEFECT = Defect("native-handle-leaves-batch-open", {"v2": {"prepare_export": leave_the_batch}})
