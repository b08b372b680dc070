"""An in-order barrier retains the last event for its caller, even if the caller wants none."""

from adapter.defects._leaks import leak
from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.barriers import note_unwanted_barrier

DEFECT = Defect(
    "barrier-without-event-leaks-last",
    ["v1"],
    [note_unwanted_barrier.replaced_by(leak)],
    shipped=seen(FIRST, LATEST),
)
