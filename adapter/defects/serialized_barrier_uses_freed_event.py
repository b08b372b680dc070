"""Nothing holds a barrier's internal event between its submission and its becoming active."""

from contextlib import nullcontext

from adapter.defects.defect import Defect

DEFECT = Defect("serialized-barrier-uses-freed-event", {"v1": {"keep_barrier_event": nullcontext}})
