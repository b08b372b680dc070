"""Nothing holds a barrier's internal event between its submission and its becoming active."""

from contextlib import nullcontext

from adapter.defects.defect import FIRST, LATEST, Defect, seen
from adapter.v1.barriers import keep_barrier_event

DEFECT = Defect(
    "serialized-barrier-uses-freed-event",
    ["v1"],
    [keep_barrier_event.replaced_by(nullcontext)],
    shipped=seen(FIRST, LATEST),
)
